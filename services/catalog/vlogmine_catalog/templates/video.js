// A video's page: each time in its list plays the whole video from there.
const video = document.getElementById("whole");
const lanes = document.querySelector(".lanes");
if (video) {
  video.onerror = () => (document.getElementById("gone").hidden = false);
  video.ontimeupdate = () => {
    lanes.style.setProperty("--at", video.currentTime / lanes.dataset.duration);
    lanes.classList.add("marked");
  };
  for (const moment of document.querySelectorAll(".moment")) {
    moment.onclick = () => {
      video.currentTime = Number(moment.value) + 0.002; // not the frame before, by rounding
      video.play().catch(() => {}); // a real fault fires "error"
      video.scrollIntoView({ block: "nearest" });
    };
  }
}

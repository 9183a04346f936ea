import { post } from "./review_calls.js";

for (const button of document.querySelectorAll("button[data-id]")) {
  button.addEventListener("click", async () => {
    try {
      await post("undo", { video_id: button.dataset.video, id: button.dataset.id });
      location.reload();
    } catch (error) {
      button.textContent = `Not taken back. ${error.message}`;
    }
  });
}

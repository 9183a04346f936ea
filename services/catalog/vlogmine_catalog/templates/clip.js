// A clip's page: its controls, and the hand boxes over its video.
const stage = document.querySelector(".stage");
const [boxes, button, clock, scrubber, withBoxes] = ["boxes", "play", "time", "scrubber", "with-boxes"].map((id) =>
  document.getElementById(id),
);
const { width, height } = boxes.viewBox.baseVal;
const add = (parent, name) => parent.appendChild(document.createElementNS(boxes.namespaceURI, name));
const hands = [...document.querySelectorAll(".hand")].map(({ dataset }) => {
  const group = add(boxes, "g");
  return { ...JSON.parse(dataset.hand), group, box: add(group, "rect"), label: add(group, "text") };
});
let player = null;

// Between two points of a hand its box glides.
function handAt({ points, step, seen }, seconds) {
  if (!seen.some(([start, end]) => start <= seconds && seconds < end)) return null;
  const before = points.findLast((point) => point.seconds <= seconds);
  const after = points.find((point) => point.seconds > seconds);
  const away = (point) => (point ? Math.abs(point.seconds - seconds) : Infinity);
  const nearest = away(before) <= away(after) ? before : after;
  if (away(before) + away(after) > 1.5 * step) return nearest;
  const share = away(before) / (away(before) + away(after));
  return { ...nearest, box: before.box.map((side, at) => side + share * (after.box[at] - side)) };
}

function draw(time) {
  clock.textContent = time.toFixed(2);
  scrubber.value = time;
  const pixel = Math.max(width / stage.clientWidth, height / stage.clientHeight);
  const isSmall = stage.clientWidth < 520;
  const place = (element, values) => Object.entries(values).forEach((entry) => element.setAttribute(...entry));
  for (const hand of hands) {
    const now = handAt(hand, Number(stage.dataset.start) + time);
    hand.group.setAttribute("class", !now ? "absent" : now.contact ? "touching" : "free");
    if (!now) continue;
    const [left, top, right, bottom] = now.box.map((side, at) => side * (at % 2 ? height : width));
    place(hand.box, { x: left, y: top, width: right - left, height: bottom - top, rx: 5 * pixel });
    const y = top > 22 * pixel ? top - 7 * pixel : top + 18 * pixel;
    place(hand.label, { x: left + 4 * pixel, y, "font-size": 13 * pixel });
    hand.label.textContent = isSmall ? hand.number : `${hand.number} ${now.contact ? "touching" : "free"}`;
  }
}

function setPlaying(wanted) {
  player ??= new ClipPlayer(stage, draw);
  wanted ? player.play() : player.pause();
  button.textContent = wanted ? "Pause" : "Play";
}

button.onclick = () => setPlaying(!player?.wanted);
stage.onclick = () => player && button.click();
scrubber.oninput = () => {
  if (!player) return;
  setPlaying(false);
  player.seek(scrubber.valueAsNumber);
};
withBoxes?.addEventListener("change", () => boxes.toggleAttribute("hidden", !withBoxes.checked));
addEventListener("keydown", (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!player || event.altKey || event.ctrlKey || event.metaKey) return;
  if (step) {
    setPlaying(false);
    // From where it was sent, since a preview lacks some frames.
    player.seek(player.video.currentTime - player.from - 0.002 + step * player.frame);
  } else if (event.key === " " && !event.target.matches("button, summary, [type=checkbox]")) button.click();
  else return;
  event.preventDefault();
});
if (!("flagged" in stage.dataset)) setPlaying(!matchMedia("(prefers-reduced-motion)").matches);

// The review page: it holds the next few items, and moves on only once an answer is stored.
import { post } from "./review_calls.js";
import { Choices } from "./review_choices.js";
import { Stage } from "./review_stage.js";

const HELD = 5;
const UNDOABLE = 50;
const RETRY_MS = 2000;
const SPEEDS = [1, 2, 4];
const UNSAVED = "review.unsaved.";

const byId = (id) => document.getElementById(id);
const desk = byId("desk");
const options = byId("options").elements;
const task = desk.dataset.task;
const form = JSON.parse(desk.dataset.form);
const address = new URLSearchParams(location.search);
const stage = new Stage(byId("stage"));
const choices = new Choices(form, (chosen) => answer("answer", chosen));

let annotator = localStorage["review.annotator"];
let items = [];
let asked; // the item that the choices were set for
let isBusy = false;
let isFilling = false;
let isExhausted = false;
let turn = 0; // counts changes that a queue on its way knows nothing of
let wanted = address.get("clip");
const times = [];
const skipped = []; // in setting known answers
const isSettingKnown = () => options.mode.value === "known";

const undoKey = () => `review.given.${task}.${annotator}`;
const given = () => JSON.parse(sessionStorage[undoKey()] ?? "[]");
const pause = () => new Promise((resolve) => setTimeout(resolve, RETRY_MS));
const say = (text) => (byId("said").textContent = text);

function fault(text) {
  byId("fault").hidden = !text;
  byId("fault").textContent = text;
}

function draw(chosen) {
  const [item] = items;
  stage.show(items);
  if (item !== asked) choices.reset(item?.likely ?? [], chosen);
  asked = item;
  byId("done").hidden = Boolean(item) || !isExhausted;
  byId("origin").textContent = item?.caption ?? "";
  byId("origin").href = item?.page ?? "";
  if (byId("speed")) byId("speed").textContent = `${stage.speed}×`;
}

async function fill() {
  if (isFilling) return;
  isFilling = true;
  for (let began; began !== turn; ) {
    began = turn;
    const held = items.map((item) => item.clip_id);
    try {
      const queue = await post("queue", {
        task,
        annotator,
        people: Number(options.people.value),
        mode: options.mode.value,
        count: Math.max(0, HELD - held.length),
        held,
        skipped: isSettingKnown() ? skipped : [],
        clip_id: wanted,
      });
      if (!isBusy && byId("fault").dataset.queue) fault((byId("fault").dataset.queue = ""));
      if (began !== turn) continue;
      wanted = null;
      // What is on the screen stays, or a key would answer for another item.
      items = items.filter((item, place) => !place || !queue.settled.includes(item.clip_id));
      items.push(...queue.items);
      isExhausted = !items.length;
      draw();
    } catch (error) {
      if (!isBusy) fault((byId("fault").dataset.queue = `No more items could be loaded. ${error.message}`));
      if (error.lasts && !wanted) break;
      if (error.lasts) wanted = null;
      began = undefined;
      await pause();
    }
  }
  isFilling = false;
}

function moved(chosen) {
  turn += 1;
  isExhausted = false;
  draw(chosen);
  fill();
}

// Tries until it is stored or refused. Meanwhile the browser keeps it, in case the page is closed.
async function store(path, body) {
  const key = `${UNSAVED}${path}.${body.id}`;
  localStorage[key] = JSON.stringify([path, body]);
  isBusy = true;
  let refusal = "";
  for (;;) {
    try {
      await post(path, body);
      break;
    } catch (error) {
      if (error.lasts) {
        refusal = `Not saved. ${error.message}`;
        break;
      }
      fault(`Not saved yet. ${error.message} This browser keeps it, and tries again.`);
      await pause();
    }
  }
  localStorage.removeItem(key);
  isBusy = false;
  byId("fault").dataset.queue = "";
  fault(refusal);
  return !refusal;
}

async function answer(kind, chosen = []) {
  const [item] = items;
  if (!item || isBusy) return;
  // Stored, it would count as this item's answer, and the hard cases would never be judged.
  if (kind === "unsure" && isSettingKnown()) {
    skipped.push(items.shift().clip_id);
    say("Skipped");
    return moved();
  }
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  const id = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  const isKnown = kind === "answer" && isSettingKnown();
  const isStored = await store("answers", {
    id,
    task,
    annotator,
    kind: isKnown ? "known" : kind,
    clip_id: item.clip_id,
    frame_us: item.frame_us,
    sampled: item.sampled && !isKnown,
    labels: chosen.flatMap((choice) => choice.labels),
    other_objects: chosen.filter((choice) => choice.other).map((choice) => choice.text),
  });
  // A refused answer can be changed. Only a clip that has left the catalog is passed over.
  if (!isStored && !(await isGone(item))) return;
  if (isStored) {
    const words = { unsure: "cannot tell", adult: "adult content" }[kind] ?? chosen.map((c) => c.text).join(", ");
    sessionStorage[undoKey()] = JSON.stringify([...given(), { id, item, chosen, words }].slice(-UNDOABLE));
    say(`Saved${isKnown ? " as a known answer" : ""}: ${words || "none"}`);
    showPace(times.push(performance.now()));
  }
  items = items.filter((each) => each !== item);
  moved();
}

const isGone = (item) => fetch(item.pictures[0], { cache: "reload" }).then(({ status }) => status === 404, () => false);

async function undo() {
  const last = given().at(-1);
  if (isBusy) return;
  if (!last) return say("There is nothing to undo.");
  const isUndone = await store("undo", { id: last.id, video_id: last.item.video_id });
  sessionStorage[undoKey()] = JSON.stringify(given().slice(0, -1));
  if (!isUndone) return;
  say(`Taken back: ${last.words || "none"}`);
  times.pop();
  showPace(times.length);
  items = [last.item, ...items.filter((item) => item.clip_id !== last.item.clip_id)];
  moved(form.several ? last.chosen : []);
}

function showPace(count) {
  const recent = times.slice(-20);
  const seconds = (recent.at(-1) - recent[0]) / (recent.length - 1) / 1000;
  byId("pace").textContent = `${count} answered${count > 2 ? `, ${seconds.toFixed(1)} s each` : ""}`;
}

const acts = {
  undo,
  unsure: () => answer("unsure"),
  adult: () => answer("adult"),
  none: () => answer("answer"),
  // So that an Enter too many cannot answer for the next item.
  save: () => (choices.chosen.length ? answer("answer", choices.chosen) : say("Choose some, or press 0 for none.")),
  speed() {
    stage.speed = SPEEDS[(SPEEDS.indexOf(stage.speed) + 1) % SPEEDS.length];
    localStorage["review.speed"] = stage.speed;
    draw();
  },
};
const keys = {
  "?": acts.unsure,
  "!": acts.adult,
  "]": acts.speed,
  ...(form.several && { Enter: acts.save, 0: acts.none }),
  ...(!form.typed && { a: acts.adult, z: acts.undo }),
};

document.addEventListener("keydown", (event) => {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const isControl = (event.ctrlKey && !event.altKey) || event.metaKey; // AltGr is both, and types
  if (desk.hidden || event.isComposing || event.target.closest("#options :is(input, select)")) return;
  if (key === "Enter" && event.target.closest("a, button")) return;
  if (isControl && (key !== "z" || choices.typed)) return;
  // A key that is held down must not answer for items that nobody has seen.
  if (isBusy || (event.repeat && (!choices.typed || key === "Enter"))) {
    if (key.length === 1 || key === "Enter") event.preventDefault();
    return;
  }
  const act = isControl ? undo : !choices.typed && keys[key];
  if (act) act();
  if (act || choices.press(key)) event.preventDefault();
  else if (key.length === 1) choices.input?.focus();
});
// A click leaves the focus where the keys need it.
desk.querySelector(".panel").addEventListener("mousedown", (event) => event.target.closest("button") && event.preventDefault());
for (const button of desk.querySelectorAll("[data-act]")) button.addEventListener("click", acts[button.dataset.act]);

function restart() {
  desk.dataset.mode = options.mode.value;
  localStorage["review.people"] = options.people.value;
  document.activeElement.blur();
  items = [];
  moved();
}

async function start() {
  byId("welcome").hidden = Boolean(annotator);
  desk.hidden = !annotator;
  if (!annotator) return byId("name").focus();
  byId("who").textContent = annotator;
  for (const key of Object.keys(localStorage).filter((each) => each.startsWith(UNSAVED))) {
    if (localStorage[key] && (await store(...JSON.parse(localStorage[key])))) say("What was left unsaved is saved now.");
  }
  restart();
}

byId("welcome").addEventListener("submit", (event) => {
  event.preventDefault();
  annotator = localStorage["review.annotator"] = byId("name").value.trim();
  start();
});
byId("who").addEventListener("click", () => {
  if (isBusy) return;
  annotator = "";
  options.mode.value = "mixed";
  start();
});
byId("options").addEventListener("submit", (event) => event.preventDefault());
byId("options").addEventListener("change", (event) => event.currentTarget.reportValidity() && restart());

options.people.value = address.get("people") ?? localStorage["review.people"] ?? 1;
stage.speed = Number(localStorage["review.speed"] ?? 1);
start();

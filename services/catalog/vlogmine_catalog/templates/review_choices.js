// The choices of one question: by their keys, or found by typing where there are many.
import { element } from "./review_stage.js";

const DIGITS = "123456789";
const plain = (text) => text.toLowerCase().replace(/[\s_-]+/g, " ").trim();

export class Choices {
  chosen = [];
  #shown = [];
  #active = 0;
  #likely = [];

  // `answer` is given the choices once they are complete.
  constructor(form, answer) {
    this.form = form;
    this.answer = answer;
    this.list = document.getElementById("choices");
    this.input = document.getElementById("typed");
    this.input?.addEventListener("input", () => this.#draw(0));
  }

  get typed() {
    return this.input?.value.trim() ?? "";
  }

  // The model's likeliest classes come first, but none is chosen for the person.
  reset(likely, chosen = []) {
    this.#likely = likely;
    this.chosen = chosen;
    this.#clear();
  }

  // Says whether the key was one of its own.
  press(key) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[key];
    if (this.typed) {
      if (step) this.#draw((this.#active + step + this.#shown.length) % this.#shown.length);
      else if (key === "Escape") this.#clear();
      else if (key === "Enter" || key === ",") this.#pick(this.#shown[this.#active]);
      else return false;
      return true;
    }
    const keyed = this.#shown.find((choice, place) => this.#keyOf(choice, place) === key);
    if (key === "Backspace" && this.chosen.length) this.#pick(this.chosen.at(-1));
    else if (keyed) this.#pick(keyed);
    else return false;
    return true;
  }

  #pick(choice) {
    if (!choice) return;
    if (!this.form.several) return this.answer([choice]);
    const others = this.chosen.filter((each) => each.text !== choice.text);
    // Typing a name asks for it, so only its key or a click takes it off again.
    const removes = others.length < this.chosen.length && !this.typed;
    this.chosen = removes ? others : [...others, choice];
    this.#clear();
  }

  #clear() {
    if (this.input) this.input.value = "";
    this.input?.focus({ preventScroll: true });
    this.#draw(0);
  }

  #keyOf(choice, place) {
    if (!this.form.typed) return choice.key;
    return this.typed ? undefined : DIGITS[place];
  }

  #matches() {
    const all = this.form.choices;
    const wanted = plain(this.typed);
    if (!this.form.typed) return all;
    const likely = this.#likely.flatMap((name) => all.filter((choice) => choice.labels[0] === name));
    const byName = all.toSorted((a, b) => a.text.localeCompare(b.text));
    const ranked = [...new Set([...likely, ...byName])];
    if (!wanted) return ranked;
    const tests = [
      (text) => text === wanted,
      (text) => text.split(" ").includes(wanted),
      (text) => text.startsWith(wanted),
      (text) => text.includes(` ${wanted}`),
    ];
    const found = new Set(tests.flatMap((test) => ranked.filter((choice) => test(plain(choice.text)))));
    const isNew = this.form.free_text && !all.some((choice) => plain(choice.text) === wanted);
    // After the new name, or `pot` would be taken for any class that has those letters inside.
    const inside = ranked.filter((choice) => plain(choice.text).includes(wanted));
    return [...new Set([...found, ...(isNew ? [{ text: this.typed, labels: [], other: true }] : []), ...inside])];
  }

  #draw(active) {
    this.#active = active;
    this.#shown = this.#matches();
    const button = (choice, ...content) =>
      element("button", { type: "button", tabIndex: -1, onclick: () => this.#pick(choice) }, ...content);
    const options = this.#shown.map((choice, place) => {
      const isActive = Boolean(this.typed) && place === active;
      const key = isActive ? "Enter" : this.#keyOf(choice, place);
      const text = choice.other ? `another object: ${choice.text}` : choice.text;
      const option = button(choice, ...(key ? [element("kbd", {}, key)] : []), text);
      option.role = "option";
      option.ariaSelected = String(this.chosen.some((each) => each.text === choice.text));
      option.classList.toggle("active", isActive);
      option.classList.toggle("other", Boolean(choice.other));
      return option;
    });
    this.list.replaceChildren(...(options.length ? options : ["Nothing matches. Escape clears what is typed."]));
    if (!this.input) return;
    options[active]?.scrollIntoView({ block: "nearest" });
    document.getElementById("chosen").replaceChildren(...this.chosen.map((each) => button(each, each.text)));
  }
}

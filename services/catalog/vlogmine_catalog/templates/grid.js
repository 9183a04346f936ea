// Applies filters in place, so that the keyboard's focus stays where it is.
const POLL_MS = 4000;
const form = document.querySelector("form.browser");
const results = () => document.getElementById("results");
let latest = null;

async function apply() {
  if (form.elements.q.value.trim()) form.elements.like.value = "";
  const given = [...new FormData(form)].filter(([name, value]) => value.trim() && `${name}=${value}` !== "fate=kept");
  const address = given.length ? `/?${new URLSearchParams(given)}` : "/";
  const mine = (latest = {});
  results().ariaBusy = "true";
  const html = await fetch(address).then((answer) => answer.text(), () => "");
  if (latest !== mine) return;
  const page = new DOMParser().parseFromString(html, "text/html");
  const found = page.getElementById("results");
  if (!found) return location.assign(address); // which shows what is wrong
  results().replaceWith(found);
  history.replaceState(null, "", address);
  document.title = page.title;
  document.getElementById("announcer").textContent = found.querySelector("h1").textContent;
  scrollTo({ top: narrow.matches ? scrollY : 0 });
}

async function lookForNews() {
  const shown = results();
  const answer = document.hidden ? null : await fetch(`/count${location.search}`).catch(() => null);
  if (answer?.ok && (await answer.text()) !== shown.dataset.matching && shown === results()) {
    // Cards do not move under the pointer.
    if (shown.querySelector(".card")) shown.querySelector(".news").hidden = false;
    else if (location.search || form.elements.q.value) await apply();
    else location.reload(); // the first clips, which also fill the menus
  }
  setTimeout(lookForNews, POLL_MS);
}

form.onsubmit = (event) => {
  event.preventDefault();
  apply();
};
form.onchange = (event) => event.target.name !== "q" && form.requestSubmit();
// If the catalog was empty when `ui` started, its text model loads while the first words are typed.
form.elements.q.addEventListener("focus", () => results().querySelector(".card") && fetch("/?q=hands"), { once: true });
form.elements.q.oninput = (event) => !event.target.value && apply();
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input:not([type=checkbox], [type=radio])")) return;
  event.preventDefault();
  form.elements.q.select();
});

const narrow = matchMedia("(max-width: 860px)");
narrow.onchange = () => (form.querySelector(".filters").open = !narrow.matches);
narrow.onchange();
setTimeout(lookForNews, POLL_MS);

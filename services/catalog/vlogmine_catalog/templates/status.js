// Keeps the status current. Only the parts that changed are replaced, so focus and scrolling stay.
const POLL_MS = 2000;

async function update() {
  const answer = document.hidden ? null : await fetch("/status").catch(() => null);
  if (answer?.ok) {
    const page = new DOMParser().parseFromString(await answer.text(), "text/html");
    for (const part of document.querySelectorAll("[data-live]")) {
      const fresh = page.getElementById(part.id);
      if (!fresh.isEqualNode(part)) part.replaceWith(fresh);
    }
  }
  setTimeout(update, POLL_MS);
}

setTimeout(update, POLL_MS);

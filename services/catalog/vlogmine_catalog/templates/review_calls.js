// Talks to the server. An error that `lasts` would come again however often the call were repeated.
const PATIENCE_MS = 20000;

export async function post(path, body) {
  let response;
  try {
    response = await fetch(`/review/${path}`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
  } catch {
    throw new Error("The server does not answer.");
  }
  if (response.ok) return response.json();
  const { detail } = await response.json().catch(() => ({}));
  const cause = response.status === 401 ? "Reload the page to sign in." : detail;
  const error = new Error(cause ?? `The server answered ${response.status}.`);
  throw Object.assign(error, { lasts: [400, 404, 422].includes(response.status) });
}

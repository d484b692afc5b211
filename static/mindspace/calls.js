// Talking to MindSpace, and the buttons that do: data-call="METHOD url" makes a change.
export const csrf = JSON.parse(document.body.getAttribute("hx-headers"));
export const UNAVAILABLE = "文件服务暂时不可用，请稍后再试。";

// Gives the response, or throws an error whose message is a sentence for the person.
export async function request(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("连不上服务器，请检查网络。");
  });
  if (response.redirected) throw new Error("登录已经过期，请刷新页面。");
  if (response.ok) return response;
  const answer = await response.json().catch(() => ({}));
  throw new Error(answer.message ?? UNAVAILABLE);
}

export async function call(method, url, body = {}) {
  const headers = { ...csrf, "Content-Type": "application/json" };
  return (await request(url, { method, headers, body: JSON.stringify(body) })).json();
}

// Runs `work`, and shows its failure in the dialog or panel that `place` is in, or else over the page.
export async function attempt(place, work) {
  const problem = place.closest("dialog, .files-panel, .page")?.querySelector("[role=alert]");
  try {
    await work();
    if (problem) problem.hidden = true;
  } catch (error) {
    if (!problem) return showFailure(error.message);
    problem.textContent = error.message;
    problem.hidden = false;
    problem.scrollIntoView({ block: "nearest" });
  }
}

export const announceChange = () => document.dispatchEvent(new Event("files:changed"));

document.addEventListener("click", async ({ target }) => {
  target.closest("[data-close-sheet]")?.closest("dialog").close();
  const button = target.closest("[data-call]");
  if (!button || (button.dataset.confirm && !confirm(button.dataset.confirm))) return;
  button.disabled = true;
  await attempt(button, async () => {
    await call(...button.dataset.call.split(" "), JSON.parse(button.dataset.body ?? "{}"));
    if ("closes" in button.dataset) button.closest("dialog").close();
    announceChange();
  });
  button.disabled = false;
});

// A download is tried first, so that a refusal is said here and does not end in the browser's list.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[download]");
  if (!link) return;
  event.preventDefault();
  attempt(link, async () => {
    await (await request(link.href, { cache: "no-store" })).body.cancel();
    Object.assign(document.createElement("a"), { href: link.href, download: "" }).click();
  });
});

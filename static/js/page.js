// What every page shares. It runs before the first paint, so that the chosen theme does not flash.
const root = document.documentElement;
if (localStorage.theme) root.dataset.theme = localStorage.theme;

document.addEventListener("click", async ({ target }) => {
  if (target.closest("[data-switch-theme]")) {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    localStorage.theme = root.dataset.theme =
      (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
  }
  const copier = target.closest("[data-copy]");
  if (copier) {
    const source = document.getElementById(copier.dataset.copy);
    getSelection().selectAllChildren(source);
    if (!navigator.clipboard) return; // plain HTTP has none; the text is selected at least
    await navigator.clipboard.writeText(source.textContent);
    copier.textContent = "已复制";
  }
});

document.addEventListener("DOMContentLoaded", () => {
  for (const link of document.querySelectorAll(".navigation a, .tabs a")) {
    const within = link.closest(".navigation") && location.pathname.startsWith(link.pathname);
    if (within || link.pathname === location.pathname) link.ariaCurrent = "page";
  }
});

// Failures are shown where the person is looking, on every page.

function showFailure(sentence) {
  const notice = document.getElementById("failure");
  notice.textContent = sentence;
  notice.togglePopover(Boolean(sentence));
}

function revealErrors(within) {
  const errors = within.querySelectorAll(".errorlist, .errornote, .notice.error");
  [...errors].find((each) => each.offsetParent)?.scrollIntoView({ block: "center" });
}

function sentenceOf({ status, responseText }) {
  if (!status) return "连不上服务器，请检查网络，再试一次。";
  const page = new DOMParser().parseFromString(responseText, "text/html");
  return page.querySelector(".doorway-card p")?.textContent ?? `没有成功（${status}），请刷新页面再试。`;
}

let failedAt; // the element whose request failed; its next success clears the notice
for (const name of ["htmx:sendError", "htmx:timeout", "htmx:responseError"]) {
  document.addEventListener(name, (event) => {
    if (event.defaultPrevented) return; // the page has said it in its own way
    failedAt = event.detail.elt;
    showFailure(sentenceOf(event.detail.xhr));
  });
}
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (!detail.isError && detail.requestConfig.elt === failedAt) showFailure("");
});
document.addEventListener("htmx:afterSettle", ({ target, detail }) => {
  if (detail.requestConfig && detail.requestConfig.verb !== "get") revealErrors(target);
});
addEventListener("load", () => revealErrors(document));

// A double click would drop the first answer, which may hold a secret that is shown once.
const SENDING_MS = 5000;
addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.method !== "post") return;
  if (form.sentAt > event.timeStamp - SENDING_MS) return event.preventDefault();
  form.sentAt = event.timeStamp;
});

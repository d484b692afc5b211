// One file in full: its preview, links and versions.
import { announceChange, attempt, call, csrf, request } from "./calls.js";

const viewer = document.getElementById("viewer");
const content = document.getElementById("viewer-content");
let shown;

function load() {
  const url = shown;
  return attempt(viewer, async () => {
    const html = await (await request(url)).text();
    if (url === shown) content.innerHTML = html;
  });
}

document.addEventListener("click", ({ target }) => {
  const opener = target.closest("[data-view]");
  if (opener) {
    shown = opener.dataset.view;
    viewer.showModal();
    load();
  }
  if (target.closest("[data-new-version]")) document.getElementById("new-version").click();
  const sharer = target.closest("[data-share]");
  if (sharer) {
    attempt(sharer, async () => {
      const { url } = await call("POST", sharer.dataset.share);
      document.getElementById("shared-link").textContent = url;
      document.getElementById("shared").hidden = false;
    });
  }
});

content.addEventListener("change", ({ target: picker }) => {
  const body = new FormData();
  body.append("assetId", picker.dataset.asset);
  body.append("file", picker.files[0]);
  picker.value = "";
  const button = content.querySelector("[data-new-version]");
  button.disabled = true;
  attempt(viewer, async () => {
    await request(picker.dataset.url, { method: "POST", headers: csrf, body });
    announceChange();
  }).then(() => (button.disabled = false));
});

viewer.addEventListener("close", () => {
  if (viewer.open) return; // opened again before this event arrived
  shown = null;
  content.replaceChildren(); // or a previewed page's scripts would run on
});
document.addEventListener("files:changed", () => viewer.open && load());

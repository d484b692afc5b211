// Giving an agent a capability for this conversation.
import { announceChange, attempt, call } from "./calls.js";
import { packageId, panel } from "./package.js";

const dialog = document.getElementById("grant");
const form = document.getElementById("grant-form");
const granted = document.getElementById("granted");

const forGoose = ({ mcpUrl, accessToken }) => `extensions:
  guanghu:
    name: guanghu
    description: 光湖里一次对话的文件
    type: streamable_http
    uri: ${mcpUrl}
    headers:
      Authorization: Bearer ${accessToken}
    enabled: true
    timeout: 300
`;

function show(capability) {
  document.getElementById("goose-snippet").textContent = capability ? forGoose(capability) : "";
  document.getElementById("capability-json").textContent = JSON.stringify(capability, null, 2);
  granted.querySelector("[data-copy]").textContent = "复制";
  granted.hidden = !capability;
  form.hidden = Boolean(capability);
}

panel.addEventListener("click", ({ target }) => target.closest("[data-grant]") && dialog.showModal());
dialog.addEventListener("close", () => show(null));

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const chosen = new FormData(form);
  const button = form.querySelector("button");
  button.disabled = true; // a second click would make a second token
  attempt(dialog, async () => {
    if (!chosen.has("tool")) throw new Error("至少要允许它做一件事。");
    const asked = { allowedTools: chosen.getAll("tool"), expiresIn: Number(chosen.get("seconds")) };
    show(await call("POST", `${panel.dataset.packages}/${await packageId()}/capabilities`, asked));
    announceChange();
  }).then(() => (button.disabled = false));
});

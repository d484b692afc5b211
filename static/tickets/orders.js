// What the ticket pages share: menus, dialogs, shortcuts, and 铸渊's answer to each order.
const answered = document.getElementById("answered");
const SHOWN_MS = 8000;
const requestIds = new WeakMap(); // kept until there is an answer, so that a retry runs once
let hiding;

export const isTyping = ({ target }) => target.matches("textarea, select, input:not([type=checkbox])");
export const isShortcut = (event) =>
  !(isTyping(event) || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]"));
const openPicker = () => document.querySelector(".picker[open]");

function closePicker() {
  const picker = openPicker();
  if (!picker) return;
  picker.open = false;
  picker.firstElementChild.focus();
}

document.addEventListener("click", ({ target }) => {
  const picker = openPicker();
  if (picker && !picker.contains(target)) picker.open = false;
  const opener = target.closest("[data-opens]");
  if (opener) document.getElementById(opener.dataset.opens).showModal();
  if (!target.closest("[data-dismiss]")) return;
  target.closest("dialog")?.close();
  answered.hidden = true;
});

document.addEventListener("keydown", (event) => {
  const picker = openPicker();
  if (picker && event.key === "Escape") {
    event.stopImmediatePropagation();
    return closePicker();
  }
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (picker && step && event.target.type !== "date") {
    const options = [...picker.querySelectorAll("input, form:not(.typed) button")];
    const place = options.indexOf(document.activeElement);
    options.at(place < 0 ? Math.min(step, 0) : (place + step) % options.length).focus();
    event.stopImmediatePropagation();
    return event.preventDefault();
  }
  // A shortcut only ever opens something: no single key changes a ticket.
  const control = [...document.querySelectorAll("[data-key]")].find(
    (each) => each.dataset.key === event.key && each.offsetParent,
  );
  if (!control || !isShortcut(event)) return;
  event.preventDefault();
  control.focus();
  control.click();
  openPicker()?.querySelector(".typed:first-child input")?.focus(); // a label is typed at once
});

// From a ticket, back to the list or the board as it was filtered.
const back = document.querySelector(".back");
if (back && [back.href, `${back.href}/board`].includes(document.referrer.split("?")[0])) {
  back.href = document.referrer;
  back.lastChild.textContent = "返回";
}

const isOrder = ({ verb }) => verb === "post";

document.addEventListener("htmx:configRequest", ({ detail }) => {
  if (!isOrder(detail)) return;
  const { elt, parameters } = detail;
  if ("changesOnly" in elt.dataset) {
    // What was left alone is not sent, so that it cannot undo someone else's edit.
    const fields = [...elt.querySelectorAll("input, textarea")];
    const edited = fields.filter((field) => field.value !== field.defaultValue);
    for (const { name } of fields) delete parameters[name];
    const values = (edited.length ? edited : fields.slice(0, 1)).map(({ name, value }) => [name, value]);
    parameters.arguments = JSON.stringify(Object.fromEntries(values));
  }
  const asked = JSON.stringify([...detail.formData]);
  if (requestIds.get(elt)?.asked !== asked) {
    requestIds.set(elt, { asked, id: crypto.getRandomValues(new Uint32Array(4)).join("-") });
  }
  parameters.id = requestIds.get(elt).id;
});

document.addEventListener("htmx:beforeOnLoad", (event) => {
  const { elt, xhr, requestConfig } = event.detail;
  if (!isOrder(requestConfig) || xhr.status >= 300) return;
  requestIds.delete(elt);
  const reply = new DOMParser().parseFromString(xhr.responseText, "text/html").querySelector("[data-status]");
  const isDone = !reply || reply.dataset.status === "done"; // with none, it goes on in the chat
  const dialog = elt.closest("dialog[open]");
  const problem = elt.querySelector("[role=alert]");
  if (problem) Object.assign(problem, { hidden: isDone || !dialog, textContent: reply?.textContent });
  if (dialog && !isDone) return event.preventDefault(); // it stays open, with what was typed
  if (openPicker()?.contains(elt)) closePicker(); // the next one may be open by now
  dialog?.close();
  if (isDone) {
    elt.reset?.();
    elt.dispatchEvent(new Event("order:taken", { bubbles: true }));
  }
  clearTimeout(hiding);
  answered.hidden = !reply;
  document.getElementById("undo").hidden = !isDone || "noUndo" in elt.dataset;
  if (isDone) hiding = setTimeout(() => answered.matches(":hover, :focus-within") || (answered.hidden = true), SHOWN_MS);
});

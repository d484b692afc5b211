// The composer: what is typed, and the buttons that speak for the person.
import { say, showProblem } from "./connection.js";
import { toNewest } from "./scrolling.js";

const composer = document.getElementById("composer");
const field = document.getElementById("text");
const draftKey = `draft:${location.pathname}`;

function setDraft(text) {
  field.value = text;
  field.dispatchEvent(new Event("input"));
}

field.addEventListener("input", () => {
  if (field.value) localStorage[draftKey] = field.value;
  else localStorage.removeItem(draftKey);
  field.style.height = "auto";
  field.style.height = `${field.scrollHeight}px`;
});

field.addEventListener("keydown", (event) => {
  // Enter also picks an input method's candidate. Safari marks that only by key code 229.
  if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
  event.preventDefault();
  composer.requestSubmit();
});

composer.addEventListener("submit", (event) => {
  event.preventDefault();
  const text = field.value.trim().toWellFormed();
  const longest = Number(field.dataset.longest);
  if (!text) return;
  if ([...text].length > longest) {
    return showProblem(`这条消息太长了，最多 ${longest.toLocaleString("en")} 个字。`);
  }
  say(text);
  setDraft("");
  toNewest();
});

// A message that was not taken in goes back to the composer, so that nothing typed is lost.
document.addEventListener("chat:refused", ({ detail }) => {
  if (detail.operation) return;
  setDraft([detail.text, field.value].filter(Boolean).join("\n"));
});

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-say], [data-draft], [data-operation]");
  if (!button) return;
  if (button.dataset.draft) {
    setDraft(button.dataset.draft); // an example is only offered: said is done
  } else if (button.dataset.operation) {
    const { operation, arguments: values = "{}" } = button.dataset;
    say(button.textContent.trim(), "", { operation, arguments: JSON.parse(values) });
    toNewest();
  } else {
    const group = button.closest("[data-subject]");
    for (const each of group?.querySelectorAll("button") ?? []) each.disabled = true;
    say(button.dataset.say, group?.dataset.subject);
    toNewest();
  }
  if (button.dataset.draft || matchMedia("(pointer: fine)").matches) field.focus();
});

setDraft(localStorage[draftKey] ?? "");
if (matchMedia("(pointer: fine)").matches) field.focus();

// The box for answering on a ticket: its draft, its files and @-mentions.
import { csrf, request } from "../mindspace/calls.js";

const form = document.getElementById("reply");
const field = form.elements.note;
const tray = document.getElementById("reply-files");
const picker = document.getElementById("reply-picker");
const mentions = document.getElementById("mentions");
const draftKey = `reply:${location.pathname}`;

field.value = sessionStorage[draftKey] ?? "";
field.addEventListener("input", () => (sessionStorage[draftKey] = field.value));

form.addEventListener("htmx:configRequest", (event) => {
  const files = [...tray.children].map((row) => row.dataset.asset).filter(Boolean);
  if (tray.querySelector("[aria-busy]")) showFailure("文件还在上传，传完再发送。");
  if (tray.querySelector("[aria-busy]") || !(files.length || field.value.trim())) return event.preventDefault();
  event.detail.parameters.note = field.value.trim();
  event.detail.parameters.arguments = JSON.stringify(files.length ? { files } : {});
});

form.addEventListener("order:taken", () => {
  sessionStorage.removeItem(draftKey);
  tray.replaceChildren();
});

async function attach(file) {
  const row = document.createElement("li");
  const name = row.appendChild(document.createElement("span"));
  const remove = { type: "button", textContent: "×", ariaLabel: `不附 ${file.name}`, onclick: () => row.remove() };
  row.append(Object.assign(document.createElement("button"), remove));
  Object.assign(row, { className: "label", ariaBusy: "true" });
  name.textContent = `${file.name} 上传中…`;
  tray.append(row);
  try {
    const { largest, url } = picker.dataset;
    if (file.size > largest) throw new Error(`「${file.name}」太大了，最多 ${largest / 1024 / 1024} MiB。`);
    const body = new FormData();
    body.append("file", file);
    row.dataset.asset = (await (await request(url, { method: "POST", headers: csrf, body })).json()).assetId;
    name.textContent = file.name;
    row.ariaBusy = null;
  } catch (error) {
    row.remove();
    showFailure(error.message);
  }
}

if (picker) {
  document.getElementById("reply-attach").addEventListener("click", () => picker.click());
  picker.addEventListener("change", () => {
    for (const file of picker.files) attach(file);
    picker.value = "";
  });
  const take = (event, { files, types }) => {
    // Word and Excel put a picture of the selection beside its text. The text is what is meant.
    if (!files.length || (types.includes("text/plain") && types.includes("text/html"))) return;
    event.preventDefault();
    for (const file of files) attach(file);
  };
  field.addEventListener("paste", (event) => take(event, event.clipboardData));
  document.addEventListener("drop", (event) => take(event, event.dataTransfer));
  document.addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
}

const begun = () => field.value.slice(0, field.selectionStart).match(/(?<![a-z0-9])[@＠]([^\s@＠]*)$/i);
const offered = () => (mentions && !mentions.hidden ? [...mentions.children].filter((each) => !each.hidden) : []);

function point(option) {
  for (const each of mentions.children) each.ariaSelected = each === option;
  option?.scrollIntoView({ block: "nearest" });
  if (option) field.setAttribute("aria-activedescendant", option.id);
  else field.removeAttribute("aria-activedescendant");
}

function offer(typed) {
  for (const each of mentions.children) {
    each.hidden = typed === undefined || !`${each.textContent} ${each.dataset.number}`.toLowerCase().includes(typed.toLowerCase());
  }
  mentions.hidden = [...mentions.children].every((each) => each.hidden);
  point(offered()[0]);
}

function mention(option) {
  field.setRangeText(`@${option.textContent} `, begun().index, field.selectionStart, "end");
  field.dispatchEvent(new Event("input"));
}

if (mentions) {
  for (const name of ["input", "click"]) field.addEventListener(name, () => offer(begun()?.[1]));
  field.addEventListener("blur", () => offer());
  mentions.addEventListener("mousedown", (event) => {
    event.preventDefault(); // the box keeps the focus
    if (event.target.dataset.number) mention(event.target);
  });
}

field.addEventListener("keydown", (event) => {
  if (event.isComposing || event.keyCode === 229) return; // the key is the input method's
  const options = begun() ? offered() : [];
  const place = options.findIndex((each) => each.ariaSelected === "true");
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  else if (event.key === "Escape") options.length ? offer() : field.blur();
  else if (options.length && step) point(options.at((place + step) % options.length));
  else if (options.length && ["Enter", "Tab"].includes(event.key)) mention(options[place]);
  else return;
  event.preventDefault();
});

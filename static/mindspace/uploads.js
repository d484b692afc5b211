// Attaching files by button, drag or paste. They go up one at a time, each with its own bar.
import { UNAVAILABLE, announceChange, csrf } from "./calls.js";
import { packageId } from "./package.js";

const composer = document.getElementById("composer");
const picker = document.getElementById("attachments");
const tray = document.getElementById("uploads");
const dropHere = document.getElementById("drop-here");
const largest = Number(picker.dataset.largest);
let queue = Promise.resolve();

composer.before(tray);

// XMLHttpRequest, because fetch does not tell how far an upload has come.
function send(file, into, bar, signal) {
  return new Promise((resolve, reject) => {
    const form = new FormData();
    form.append("packageId", into);
    form.append("file", file);
    const request = new XMLHttpRequest();
    request.open("POST", picker.dataset.url);
    request.responseType = "json";
    for (const header of Object.entries(csrf)) request.setRequestHeader(...header);
    request.upload.onprogress = ({ loaded, total }) => (bar.value = loaded / total);
    request.onload = () =>
      request.status === 200 ? resolve(request.response) : reject(new Error(request.response?.message ?? UNAVAILABLE));
    request.onerror = request.onabort = () => reject(new Error("上传中断了，请再试一次。"));
    signal.throwIfAborted();
    signal.onabort = () => request.abort();
    request.send(form);
  });
}

function attach(file, problem) {
  const row = document.getElementById("upload-row").content.firstElementChild.cloneNode(true);
  const [name, bar, note, remove] = row.children;
  const cancel = new AbortController();
  const end = (state, sentence) => {
    row.className = state;
    note.textContent = sentence;
    bar.remove();
    remove.ariaLabel = "知道了";
    if (state === "refused" && row.isConnected) {
      tray.prepend(row); // the tray scrolls, and a refusal must not be out of sight
      tray.scrollTop = 0;
    }
  };
  name.textContent = file.name;
  remove.onclick = () => {
    cancel.abort();
    row.remove();
  };
  tray.append(row);
  if (file.size > largest) problem = `太大了，最多 ${largest / 1024 / 1024} MiB。`;
  if (problem) return end("refused", problem);
  queue = queue.then(async () => {
    try {
      const { version } = await send(file, await packageId(), bar, cancel.signal);
      end("saved", version > 1 ? `已存为第 ${version} 版，再发布一次就更新` : "已上传");
    } catch (error) {
      end("refused", error.message);
    }
    announceChange();
  });
}

document.getElementById("attach").addEventListener("click", () => picker.click());
picker.addEventListener("change", () => {
  for (const file of picker.files) attach(file);
  picker.value = "";
});

document.addEventListener("paste", (event) => {
  const { files, types } = event.clipboardData;
  // Word and Excel put a picture of the selection beside its text. The text is what is meant.
  if (!files.length || (types.includes("text/plain") && types.includes("text/html"))) return;
  event.preventDefault();
  for (const file of files) attach(file);
});

document.addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  dropHere.hidden = false;
});
dropHere.addEventListener("dragleave", () => (dropHere.hidden = true));
document.addEventListener("drop", (event) => {
  dropHere.hidden = true;
  for (const item of event.dataTransfer.items) {
    if (item.kind !== "file") continue;
    event.preventDefault();
    const isFolder = item.webkitGetAsEntry()?.isDirectory;
    attach(item.getAsFile(), isFolder && "这是文件夹。请选中里面的文件，或者先压缩。");
  }
});

composer.addEventListener("submit", () => {
  for (const row of tray.querySelectorAll(".saved")) row.remove();
});
addEventListener("beforeunload", (event) => tray.querySelector("progress") && event.preventDefault());

// Messages that the server has not answered. They outlast the tab, each under a key of its own,
// so that two tabs never overwrite each other's.
const prefix = `unsent:${document.getElementById("chat").dataset.speaker}:`;
const elsewhere = document.getElementById("unsent-elsewhere");

const all = () =>
  Object.keys(localStorage)
    .filter((key) => key.startsWith(prefix))
    .map((key) => JSON.parse(localStorage[key]))
    .sort((one, other) => one.at - other.at);

const isHere = ({ path }) => path === location.pathname;

export const unsent = () => all().filter(isHere).map(({ message }) => message);

export function keep(message) {
  const at = Math.max(Date.now(), (all().at(-1)?.at ?? 0) + 1);
  localStorage[prefix + message.id] = JSON.stringify({ message, path: location.pathname, at });
  draw();
}

export function forget(id) {
  localStorage.removeItem(prefix + id);
  draw();
}

function bubble({ text }) {
  const row = Object.assign(document.createElement("div"), { className: "message mine waiting" });
  row.append(Object.assign(document.createElement("p"), { className: "bubble", textContent: text }));
  return row;
}

function draw() {
  document.getElementById("unsent").replaceChildren(...unsent().map(bubble));
  const other = all().find((each) => !isHere(each));
  elsewhere.hidden = !other;
  if (!other) return;
  elsewhere.querySelector("q").textContent = [...other.message.text].slice(0, 30).join("");
  elsewhere.querySelector("a").href = other.path;
  elsewhere.querySelector("button").onclick = () => forget(other.message.id);
}

addEventListener("storage", draw);
draw();

// The list is laid out from the bottom, so older messages load above without moving anything.
const scroller = document.getElementById("scroller");
const messages = document.getElementById("messages");
const button = document.getElementById("to-newest");
const NEAR = 120;
const ROOM_ABOVE = 72; // for the last line of the question

const isAtNewest = () => scroller.scrollTop > -NEAR;
const answers = () => [...messages.querySelectorAll(".theirs")];

export function toNewest() {
  scroller.scrollTop = 0;
}

// Shows the newest, unless the beginning of what is new would then be out of sight.
// In the five rounds the end matters more: it says what to try next.
function readFrom(first) {
  toNewest();
  const below = first.getBoundingClientRect().top - scroller.getBoundingClientRect().top;
  if (below < 0 && document.getElementById("tour").hidden) scroller.scrollTop = below - ROOM_ABOVE;
}

let wasAtNewest, known;
document.addEventListener("htmx:wsBeforeMessage", () => ([wasAtNewest, known] = [isAtNewest(), answers().length]));
document.addEventListener("htmx:wsAfterMessage", () => {
  const first = answers()[known];
  if (first && wasAtNewest) readFrom(first);
});
scroller.addEventListener("scroll", () => (button.hidden = isAtNewest()));
button.addEventListener("click", toNewest);

const unread = Number(messages.dataset.unread);
const firstUnread = unread && answers().slice(-unread)[0];
if (firstUnread) {
  firstUnread.before(Object.assign(document.createElement("p"), { className: "unread-line", textContent: "新消息" }));
  if (!location.hash) readFrom(firstUnread);
}

// Keeps the unread marks up to date. Parts of a page may listen for marks:changed too.
const GATHER_MS = 150;
const LONGEST_WAIT_MS = 30000;
let gathering;

function announce() {
  gathering ??= setTimeout(() => {
    gathering = undefined;
    document.body.dispatchEvent(new Event("marks:changed"));
  }, GATHER_MS);
}

function listen(failures) {
  const socket = new WebSocket(`${location.origin.replace("http", "ws")}/ws/marks`);
  socket.onmessage = announce;
  socket.onopen = () => {
    if (failures) announce(); // for whatever was missed
    failures = 0;
    document.body.dataset.live = "";
  };
  socket.onclose = () => {
    delete document.body.dataset.live;
    const wait = Math.min(500 * 2 ** failures, LONGEST_WAIT_MS) * (0.5 + Math.random());
    setTimeout(listen, wait, failures + 1);
  };
}

document.addEventListener("htmx:afterSettle", () => {
  const title = document.title.replace(/^\(\d+\) /, "");
  const counts = [...document.querySelectorAll("#conversations .unread")].map((mark) => parseInt(mark.textContent));
  const unread = counts.reduce((sum, count) => sum + count, 0);
  document.title = unread ? `(${unread}) ${title}` : title;
});
document.addEventListener("visibilitychange", () => document.hidden || announce());
// Back shows a page as the browser kept it.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted || performance.getEntriesByType("navigation")[0]?.type === "back_forward") announce();
});
listen(0);

// The socket. A message is kept and resent, under one id, until the server has answered it.
import { forget, keep, unsent } from "./unsent.js";

const chat = document.getElementById("chat");
const status = document.getElementById("connection");
const problem = document.getElementById("problem");
const SIGNED_OUT = 4401;
const RECONNECTED_BY_HTMX = [1006, 1011, 1012, 1013];

let socket = null;

const tick = () => document.getElementById("tick").dataset;

// `order` is a ready-made { operation, arguments }, for which `text` is only shown while it waits.
export function say(text, button = "", order = {}) {
  const id = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const { environment } = document.getElementById("standing").dataset; // it runs there or nowhere
  const message = { id, text, button, environment, ...order };
  showProblem("");
  keep(message);
  socket?.send(JSON.stringify(message));
}

export function showProblem(text) {
  problem.textContent = text;
  problem.hidden = !text;
}

function markSeen() {
  if (!document.hidden && document.querySelector("#conversations [aria-current] .unread")) {
    socket?.send(JSON.stringify({ seen: true }));
  }
}

// The server sends whatever follows the tick that this page has seen.
htmx.createWebSocket = (url) => new WebSocket(`${url}?after=${tick().clock}`);
htmx.config.wsReconnectDelay = (tries) => Math.min(250 * 2 ** tries, 4000) * (0.5 + Math.random());

chat.addEventListener("htmx:wsOpen", ({ detail }) => {
  socket = detail.socketWrapper;
  status.textContent = "";
  chat.dataset.connected = "";
  for (const message of unsent()) socket.send(JSON.stringify(message));
});

chat.addEventListener("htmx:wsClose", async ({ detail }) => {
  socket = null;
  status.textContent = "正在重新连接…";
  delete chat.dataset.connected;
  const { code } = detail.event;
  if (code !== SIGNED_OUT && !RECONNECTED_BY_HTMX.includes(code)) {
    setTimeout(detail.socketWrapper.reconnect, 1000); // closed politely, by a restart or a proxy
  }
  // A refused handshake looks like an outage, so ask whether the session is what has ended.
  const answer = await fetch("/chat/list/1", { redirect: "manual" }).catch(() => null);
  if (code === SIGNED_OUT || answer?.type === "opaqueredirect") location.reload();
});

chat.addEventListener("htmx:wsAfterMessage", () => {
  const { answered, problem: why, reload } = tick();
  if (reload !== undefined) return location.reload();
  const message = unsent().find(({ id }) => id === answered);
  if (message) forget(answered);
  if (why || message) showProblem(why);
  if (why && message) document.dispatchEvent(new CustomEvent("chat:refused", { detail: message }));
  markSeen();
});

document.addEventListener("visibilitychange", markSeen);

// The list and the board: moving about by keyboard, selecting several, and dragging.
import { isShortcut } from "./orders.js";

const bar = document.getElementById("selection");
const mover = document.querySelector("#move form");
const selected = new Set();
const boxes = () => [...document.querySelectorAll(".pick input")];
const rowOf = (element) => element.closest?.("[data-ticket]");
let lastPicked;

function showSelection() {
  if (!bar) return;
  const present = new Set(boxes().map((box) => box.value));
  for (const number of selected) if (!present.has(number)) selected.delete(number); // never change what is out of sight
  for (const box of boxes()) box.checked = selected.has(box.value);
  bar.hidden = !selected.size;
  bar.querySelector("[name=arguments]").value = JSON.stringify({ tickets: [...selected].map(Number) });
  document.getElementById("selected-count").textContent = selected.size;
}

function select(chosen, isOn) {
  for (const { value } of chosen) selected[isOn ? "add" : "delete"](value);
  showSelection();
}

function offerMove(row) {
  mover.elements.ticket.value = row.dataset.ticket;
  mover.querySelector("h2").textContent = `把 #${row.dataset.ticket} 改成`;
  mover.querySelector("[role=alert]").hidden = true;
  for (const button of mover.elements.status) button.disabled = button.value === row.closest(".column").dataset.status;
}

document.addEventListener("click", ({ target, shiftKey }) => {
  if (target.matches(".pick input")) {
    const all = boxes();
    const here = all.indexOf(target);
    const from = shiftKey ? all.findIndex((box) => box.value === lastPicked) : -1;
    lastPicked = target.value;
    select(from < 0 ? [target] : all.slice(Math.min(from, here), Math.max(from, here) + 1), target.checked);
  }
  if (target.closest("#select-all, #select-none")) select(boxes(), target.id === "select-all");
  if (target.matches(".move")) {
    offerMove(rowOf(target));
    mover.parentElement.showModal();
  }
  const tab = target.closest("[data-keeps-filters]");
  if (tab) {
    const filters = new URLSearchParams(location.search);
    filters.delete("page");
    tab.search = filters;
  }
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && event.target.type === "search") return event.target.blur();
  if (!isShortcut(event)) return;
  const row = rowOf(document.activeElement);
  const step = { j: 1, k: -1, ...(row && { ArrowDown: 1, ArrowUp: -1 }) }[event.key];
  if (step) {
    const rows = [...document.querySelectorAll("[data-ticket]")];
    rows[row ? rows.indexOf(row) + step : 0]?.querySelector("a").focus();
  } else if (event.key === "x") row?.querySelector(".pick input")?.click();
  else if (event.key === "s" && mover) row?.querySelector(".move").click();
  else if (event.key === "/") document.querySelector("[type=search]").focus();
  else if (event.key === "Escape") select(boxes(), false);
  else return;
  event.preventDefault();
});

let scrolled = 0; // on a phone the board is wider than the screen, and must stay where it was
document.addEventListener("htmx:beforeSwap", () => (scrolled = document.querySelector(".board")?.scrollLeft));
document.addEventListener("htmx:afterSwap", () => {
  document.querySelector(".board")?.scrollTo(scrolled, 0);
  showSelection();
});

const dragged = () => document.querySelector(".dragged");
const columnUnder = ({ target }) => {
  const column = target.closest?.(".column");
  return dragged() && column && !column.contains(dragged()) ? column : null;
};
const highlight = (column) => {
  for (const each of document.querySelectorAll(".column")) each.classList.toggle("under", each === column);
};

document.addEventListener("dragstart", ({ target, dataTransfer }) => {
  if (!target.matches?.("[data-ticket]")) return;
  target.classList.add("dragged");
  dataTransfer.setData("text/plain", `#${target.dataset.ticket}`);
});
document.addEventListener("dragover", (event) => {
  highlight(columnUnder(event));
  if (columnUnder(event)) event.preventDefault();
});
document.addEventListener("drop", (event) => {
  const column = columnUnder(event);
  if (!column) return;
  event.preventDefault();
  offerMove(dragged());
  [...mover.elements.status].find((button) => button.value === column.dataset.status).click();
});
document.addEventListener("dragend", () => {
  dragged()?.classList.remove("dragged");
  highlight(null);
});

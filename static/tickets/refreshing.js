// The part of a page that is fetched again after each order, and when others bring news.
// It is never replaced under someone's hand: the refresh waits, and is then asked for anew.
const part = document.querySelector("[data-refreshed]");
const LOOK_EVERY_MS = 100;
let isPressed = false; // a click is lost if its button goes between press and release
let waiting;

part.addEventListener("pointerdown", ({ button }) => (isPressed = button === 0));
for (const name of ["pointerup", "pointercancel"]) addEventListener(name, () => (isPressed = false));

// The answer to an order would not be heard if the control that sent it were gone.
const isInUse = () => isPressed || part.querySelector("[open], .dragged, .htmx-request");

function refreshWhenFree() {
  clearTimeout(waiting);
  waiting = setTimeout(() => (isInUse() ? refreshWhenFree() : htmx.trigger(part, "refresh")), LOOK_EVERY_MS);
}

let askedFor;
part.addEventListener("htmx:beforeSend", ({ target }) => target === part && (askedFor = location.search));
part.addEventListener("htmx:beforeSwap", (event) => {
  if (event.detail.requestConfig.elt !== part || event.detail.isError) return;
  if (!isInUse() && askedFor === location.search) return;
  event.preventDefault();
  refreshWhenFree();
});

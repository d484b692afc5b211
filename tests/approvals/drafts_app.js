// A single-page app with what bundlers emit: a router, a lazy chunk, workers and saved drafts.
const root = document.querySelector("#app");

async function render() {
  root.innerHTML = '<h1>EDITION</h1><a href="/drafts/3">写第三章</a>';
  root.querySelector("a").onclick = (click) => {
    click.preventDefault();
    history.pushState(null, "", click.target.href);
    render();
  };
  if (!location.pathname.startsWith("/drafts/")) return;

  root.insertAdjacentHTML("beforeend", (await import("./editor.js")).view);
  const field = root.querySelector("textarea");
  const counter = new Worker(new URL("/assets/count.js", import.meta.url));
  counter.onmessage = ({ data }) => (root.querySelector("output").value = data);
  field.value = localStorage.getItem(location.pathname) ?? "";
  field.oninput = () => localStorage.setItem(location.pathname, field.value);
  counter.postMessage(field.value);
}

navigator.serviceWorker.register("/sw.js").catch(() => {}); // a private window's frames may not
render();

// 我的空间: after a change, the page shows itself afresh.
import "./viewer.js";

document.addEventListener("files:changed", () =>
  htmx.ajax("GET", location.href, { target: ".page", select: ".page > *" }).then(() => {
    for (const tab of document.querySelectorAll(".tabs a")) {
      if (tab.pathname === location.pathname) tab.ariaCurrent = "page";
    }
  }),
);

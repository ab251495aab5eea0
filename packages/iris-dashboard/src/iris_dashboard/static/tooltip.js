// The figures behind a chart's column.
import { on } from "./page.js";
import { formats } from "./times.js";

const tip = Object.assign(document.createElement("div"), { className: "tooltip", hidden: true });
document.body.append(tip);

on("pointerover", "[data-tip]", (column) => {
  const { since, until, tip: figures } = column.dataset;
  const period = document.createElement("b");
  period.textContent = formats.short.formatRange(new Date(since), new Date(Date.parse(until) + 1));
  tip.replaceChildren(period, figures.trim());
  tip.hidden = false;
  const box = column.getBoundingClientRect();
  const fitsRight = box.right + tip.offsetWidth + 16 < innerWidth;
  tip.style.left = `${Math.max(4, fitsRight ? box.right + 8 : box.left - tip.offsetWidth - 8)}px`;
  tip.style.top = `${box.top}px`;
});
on("pointerout", "[data-tip]", () => (tip.hidden = true));
document.addEventListener("swapped", () => (tip.hidden = true));

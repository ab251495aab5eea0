// j and k walk a list. A control with `data-key` answers to that key, within the focused row.
const rows = () => [...document.querySelectorAll("[data-row]")];

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.closest("input, textarea, select, dialog");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  const item = event.target.closest("li, tr");
  const step = { j: 1, k: -1 }[event.key];
  if (step) {
    const all = rows();
    all[Math.max(0, all.findIndex((row) => item?.contains(row)) + step)]?.focus();
    return;
  }
  const selector = `[data-key="${CSS.escape(event.key)}"]`;
  const field = document.querySelector(`input${selector}`);
  if (field) {
    event.preventDefault();
    field.select();
  } else if (!event.repeat) {
    (item?.querySelector(selector) ?? document.querySelector(`${selector}:not(li *, tr *)`))?.click();
  }
});

// The row that was opened has the focus again after Back, or the one that took its place.
document.addEventListener("focusin", ({ target }) => {
  const place = rows().indexOf(target);
  if (place >= 0) history.replaceState({ place, row: target.href }, "");
});

addEventListener("pageshow", () => {
  const { place, row } = history.state ?? {};
  const all = rows();
  (all.find(({ href }) => href === row) ?? all[Math.min(place, all.length - 1)])?.focus();
});

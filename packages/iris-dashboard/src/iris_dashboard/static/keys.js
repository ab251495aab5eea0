// j and k walk a list. A control with `data-key` answers to that key, within the focused row.

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.closest("input, textarea, select, dialog");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  const item = event.target.closest("li, tr");
  const step = { j: 1, k: -1 }[event.key];
  if (step) {
    const rows = [...document.querySelectorAll("[data-row]")];
    rows[Math.max(0, rows.findIndex((row) => item?.contains(row)) + step)]?.focus();
    return;
  }
  const selector = `[data-key="${CSS.escape(event.key)}"]`;
  const field = document.querySelector(`input${selector}`);
  if (field) {
    event.preventDefault();
    field.select();
  } else if (!event.repeat) {
    item?.querySelector(selector)?.click();
  }
});

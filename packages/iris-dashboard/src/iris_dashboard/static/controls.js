// Filters, dialogs, copying, the theme, and links that replace one part of the page.
import { fetchPage, on, sayNotSaved, swap } from "./page.js";

const THEMES = ["system", "light", "dark"];

on("change", "[data-filters] select", (select) => select.form.requestSubmit());

on("submit", "[data-filters]", (form, event) => {
  event.preventDefault();
  const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  sessionStorage.setItem("focus", document.activeElement.id);
  location.assign(query.size ? `${form.action}?${query}` : form.action);
});
document.getElementById(sessionStorage.getItem("focus") || null)?.focus();
sessionStorage.removeItem("focus");
// Going back restores what was chosen, which is the filter of the page that was left.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) document.querySelector("[data-filters]")?.reset();
});

// A form that is sent to a server that is down would end on the browser's own error page.
const sendable = new WeakSet();
on("submit", "main form[method=post]:not([data-in-place])", async (form, event) => {
  if (sendable.delete(form) || event.submitter?.formMethod === "dialog") return;
  event.preventDefault();
  if (!(await fetch("/api/v1/health").catch(() => null))) return sayNotSaved();
  sendable.add(form);
  form.requestSubmit(event.submitter);
});

on("submit", "[data-period]", (form, event) => {
  event.preventDefault();
  const address = new URL(form.dataset.period, location);
  for (const [name, value] of new FormData(form)) {
    // The end is the last moment before the one typed, or its whole hour would be added.
    const moment = Date.parse(value) - (name === "until" ? 1 : 0);
    if (value) address.searchParams.set(name, new Date(moment).toISOString());
  }
  location.assign(address);
});

on("click", "[data-opens]", (button) => document.getElementById(button.dataset.opens).showModal());
on("click", "[data-closes]", (button) => button.closest("dialog").close());
on("mousedown", "dialog", (dialog, { clientX: x, clientY: y, target }) => {
  const box = dialog.getBoundingClientRect();
  const isOutside = x < box.left || x > box.right || y < box.top || y > box.bottom;
  if (target === dialog && isOutside) dialog.close();
});

on("click", "[data-copy]", async (button) => {
  // Browsers offer the clipboard only on localhost or over HTTPS.
  if (!navigator.clipboard) return prompt("Copy this", button.dataset.copy);
  await navigator.clipboard.writeText(button.dataset.copy);
  button.classList.add("done");
  setTimeout(() => button.classList.remove("done"), 1200);
});

on("click", "[data-theme-switch]", (button) => {
  const root = document.documentElement.dataset;
  root.theme = THEMES[(THEMES.indexOf(root.theme) + 1) % THEMES.length];
  document.cookie = `iris_theme=${root.theme}; path=/; max-age=31536000; samesite=lax`;
  button.querySelector("span").textContent = `Theme: ${root.theme}`;
});

let wanted;
on("click", "a[data-swaps]", async (link, event) => {
  if (event.metaKey || event.ctrlKey || event.shiftKey) return;
  event.preventDefault();
  wanted = link;
  const page = await fetchPage(link.href);
  if (wanted !== link) return;
  if (!page) return location.assign(link.href);
  swap(page, [document.getElementById(link.dataset.swaps)]);
  if ("chooses" in link.dataset) {
    document.querySelector("[data-chooses][aria-current]")?.removeAttribute("aria-current");
    link.setAttribute("aria-current", "true");
    history.replaceState(null, "", link.href);
    document.getElementById(link.dataset.swaps).scrollIntoView({ block: "nearest" });
  }
});

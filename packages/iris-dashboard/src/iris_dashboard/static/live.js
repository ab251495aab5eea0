// Keeps the failures up to date, and marks them without leaving the page.
import { fetchPage, on, swap } from "./page.js";

const POLL_MS = 2000;
const TOAST_MS = 8000;
const liveParts = () => document.querySelectorAll("[data-live]");
let toastTimer;
let changes = 0;

async function poll() {
  const before = changes;
  if (!document.hidden && getSelection().isCollapsed) {
    const stamp = (await fetchPage("/changes"))?.body.textContent;
    const pulse = document.getElementById("pulse");
    pulse.classList.toggle("lost", !stamp);
    pulse.textContent = stamp ? "Live" : "Reconnecting";
    const page = stamp && stamp !== pulse.dataset.stamp && (await fetchPage(location.href));
    // A page fetched before the reader's own change would bring a marked failure back.
    if (page && before === changes) swap(page, liveParts());
  }
  setTimeout(poll, POLL_MS);
}

function fadeToast() {
  const toasts = document.getElementById("toasts");
  clearTimeout(toastTimer);
  toastTimer = setTimeout(
    () => (toasts.matches(":hover, :focus-within") ? fadeToast() : toasts.replaceChildren()),
    TOAST_MS,
  );
}

async function submitInPlace(form, event) {
  event.preventDefault();
  const body = new URLSearchParams(new FormData(form, event.submitter));
  const page = await fetchPage(form.action, { method: "POST", body });
  changes += 1;
  if (!page) return location.reload();
  swap(page, liveParts());
  document.getElementById("toasts").replaceChildren(...page.getElementById("toasts").children);
  fadeToast();
}

if (document.getElementById("pulse")) {
  setTimeout(poll, POLL_MS);
  on("submit", "[data-in-place]", submitInPlace);
}

if (document.querySelector(".toast")) {
  const address = new URL(location);
  for (const name of ["notice", "undo"]) address.searchParams.delete(name);
  history.replaceState(null, "", address);
  fadeToast();
}

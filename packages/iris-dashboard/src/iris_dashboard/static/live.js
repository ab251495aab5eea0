// Keeps the failures up to date, and marks them without leaving the page.
import { fetchPage, on, sayNotSaved, swap } from "./page.js";

const POLL_MS = 2000;
const TOAST_MS = 8000;
// Longer than a double click, and than it takes to notice that a row has moved.
const SETTLE_MS = 600;

const liveParts = () => document.querySelectorAll("[data-live]");
let toastTimer;
let settleTimer;
let changes = 0;
let isMarking = false;

function whyPaused() {
  if (!getSelection().isCollapsed) return "Paused while text is selected";
  return document.querySelector("#failures .card:hover .failures") && "Paused under the pointer";
}

function show(page) {
  swap(page, liveParts());
  document.body.classList.add("settling");
  clearTimeout(settleTimer);
  settleTimer = setTimeout(() => document.body.classList.remove("settling"), SETTLE_MS);
}

async function poll() {
  const before = changes;
  if (!document.hidden) {
    const stamp = (await fetchPage("/changes"))?.body.textContent;
    const isStale = stamp && stamp !== document.getElementById("pulse").dataset.stamp;
    const page = isStale && !whyPaused() && (await fetchPage(location.href));
    // A page fetched before the reader's own change would bring a marked failure back.
    if (page && before === changes && !isMarking && !whyPaused()) show(page);
    const state = !stamp ? "Reconnecting" : (isStale || !getSelection().isCollapsed) && whyPaused();
    const pulse = document.getElementById("pulse");
    pulse.classList.toggle("lost", Boolean(state));
    if (pulse.textContent !== (state || "Live")) pulse.textContent = state || "Live";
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
  if (isMarking) return;
  isMarking = true;
  const body = new URLSearchParams(new FormData(form, event.submitter));
  const page = await fetchPage(form.action, { method: "POST", body });
  isMarking = false;
  changes += 1;
  if (!page) {
    clearTimeout(toastTimer);
    return sayNotSaved();
  }
  show(page);
  document.getElementById(event.submitter?.dataset.undoes)?.focus();
  document.getElementById("toasts").replaceChildren(...page.getElementById("toasts").children);
  fadeToast();
}

if (document.getElementById("pulse")) {
  setTimeout(poll, POLL_MS);
  // A page that the browser kept can list what has been marked since.
  addEventListener("pageshow", async ({ persisted }) => {
    const page = persisted && (await fetchPage(location.href));
    if (page) show(page);
  });
  on("submit", "[data-in-place]", submitInPlace);
  on("click", "#failures button", (_, event) => event.detail > 1 && event.preventDefault());
}

if (document.querySelector(".toast")) {
  const address = new URL(location);
  for (const name of ["notice", "undo"]) address.searchParams.delete(name);
  history.replaceState(null, "", address);
  fadeToast();
}

// "Resolve and next" goes on in the list that the reader came from.
for (const field of document.querySelectorAll("[name=list]")) field.value = sessionStorage.getItem("list") ?? "/";
if (document.getElementById("pulse")) sessionStorage.setItem("list", `/${location.search}`);

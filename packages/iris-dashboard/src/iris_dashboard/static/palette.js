// Cmd/Ctrl+K. The server finds and renders the options.
import { fetchPage, on } from "./page.js";

const PAUSE_MS = 80;
const dialog = document.getElementById("palette");
const input = dialog?.querySelector("input");
const list = document.getElementById("options");
const options = () => [...list.querySelectorAll("[role=option]")];
const chosen = () => list.querySelector("[aria-selected=true]");
let shown = null;
let timer;

function choose(option) {
  chosen()?.setAttribute("aria-selected", "false");
  option?.setAttribute("aria-selected", "true");
  input.setAttribute("aria-activedescendant", option?.id ?? "");
}

async function search() {
  const typed = input.value;
  const page = await fetchPage(`/search?${new URLSearchParams({ q: typed })}`);
  if (typed !== input.value) return;
  shown = typed;
  list.replaceChildren(...(page?.body.children ?? ["Iris did not answer. Is it still running?"]));
  options().forEach((option, index) => (option.id = `option-${index}`));
  choose(options()[0]);
}

async function onKey(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) {
    event.preventDefault();
    const all = options();
    choose(all.at((all.indexOf(chosen()) + step) % all.length));
    chosen()?.scrollIntoView({ block: "nearest" });
  } else if (event.key === "Enter" && !event.isComposing) {
    if (shown !== input.value) await search();
    chosen()?.click();
  }
}

if (dialog) {
  if (/Mac|iP/.test(navigator.platform)) document.querySelector("[data-shortcut]").textContent = "⌘K";
  document.addEventListener("keydown", (event) => {
    if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "k") return;
    event.preventDefault();
    dialog.open ? dialog.close() : dialog.showModal();
  });
  input.addEventListener("focus", () => {
    input.select();
    search();
  });
  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(search, PAUSE_MS);
  });
  dialog.addEventListener("keydown", onKey);
  on("pointermove", "[role=option]", choose);
  on("click", "[role=option]", () => dialog.close());
}

// The rule editor: the fields of the chosen type, and no deploying of what was not previewed.
import { on } from "./page.js";

function showFields(form) {
  for (const field of form.querySelectorAll("[data-types]")) {
    field.hidden = !field.dataset.types.split(" ").includes(form.elements.type.value);
  }
}

on("input", "[data-editor]", (form, { target }) => {
  showFields(form);
  const deploy = document.querySelector("[value=deploy]");
  if (deploy && (target.name === "type" || target.closest("[data-types]"))) {
    deploy.disabled = true;
    document.querySelector("[data-stale-note]").textContent = "The rule changed. Preview it again.";
  }
});

// Going back restores the chosen type without an event.
addEventListener("pageshow", () => document.querySelectorAll("[data-editor]").forEach(showFields));

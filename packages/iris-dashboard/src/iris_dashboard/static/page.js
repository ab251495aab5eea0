// What the other modules share: delegated events, and parts of a page fetched anew.

export function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const target = event.target.closest?.(selector);
    if (target) handle(target, event);
  });
}

/** Returns the page, or null if it cannot be had. */
export async function fetchPage(address, options) {
  try {
    const response = await fetch(address, options);
    if (response.status === 401) location.reload(); // which leads to the sign-in page
    return response.ok ? new DOMParser().parseFromString(await response.text(), "text/html") : null;
  } catch {
    return null;
  }
}

export function sayNotSaved() {
  const text = "Not saved: Iris did not answer. Try again once it is running.";
  const toast = Object.assign(document.createElement("p"), { className: "toast problem", textContent: text });
  document.getElementById("toasts").replaceChildren(toast);
}

/** Replaces elements by those of `page` with the same ids. Focus and open details stay. */
export function swap(page, elements) {
  const rows = () => [...document.querySelectorAll("[data-row]")];
  const focused = document.activeElement;
  const place = rows().findIndex((row) => row.closest("li, tr")?.contains(focused));
  for (const element of elements) {
    const fresh = page.getElementById(element.id);
    for (const { id } of element.querySelectorAll("details[id][open]")) {
      page.getElementById(id)?.setAttribute("open", "");
    }
    if (fresh) element.replaceWith(fresh);
  }
  if (!focused.isConnected) {
    const next = rows()[Math.min(place, rows().length - 1)];
    (document.getElementById(focused.id) ?? next)?.focus({ preventScroll: true });
  }
  document.dispatchEvent(new Event("swapped"));
}

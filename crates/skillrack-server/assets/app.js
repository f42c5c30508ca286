// @ts-check
// The little that htmx does not do. It runs before the first paint, so that the theme never flashes.
"use strict";

/**
 * Handles an event on whatever matches a selector, now or later.
 * @template {keyof DocumentEventMap} Type
 * @param {Type} type
 * @param {string} selector
 * @param {(element: HTMLElement, event: DocumentEventMap[Type]) => void} handle
 */
function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target instanceof Element && event.target.closest(selector);
    if (element instanceof HTMLElement) handle(element, event);
  });
}

/**
 * An element that the page is known to have.
 * @template {Element} Kind
 * @param {string} selector
 * @param {new () => Kind} kind
 * @param {ParentNode} within
 * @returns {Kind}
 */
function the(selector, kind, within = document) {
  const element = within.querySelector(selector);
  if (element instanceof kind) return element;
  throw new Error(`The page has no ${selector}`);
}

/** @param {Element | null} place @param {string} text */
function showAlert(place, text) {
  const alert = Object.assign(document.createElement("p"), { className: "alert", role: "alert", textContent: text });
  place?.replaceChildren(alert);
}

const UNREACHABLE = "The server could not be reached. What you typed is still here, so try again.";

// Theme and times

document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";
on("change", "#theme", () => {
  const theme = the("#theme", HTMLSelectElement).value;
  document.documentElement.dataset.theme = theme;
  localStorage.setItem("theme", theme);
});

function showLocalTimes() {
  const format = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
  for (const time of document.querySelectorAll("time")) time.textContent = format.format(new Date(time.dateTime));
}
document.addEventListener("DOMContentLoaded", () => {
  showLocalTimes();
  const theme = document.querySelector("#theme");
  if (theme instanceof HTMLSelectElement) theme.value = document.documentElement.dataset.theme ?? "";
});

// Dialogs, menus and the keyboard

/** @param {EventTarget | null} except */
function closeMenus(except = null) {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (!(except instanceof Node && menu.contains(except))) menu.removeAttribute("open");
  }
}
document.addEventListener("click", (event) => closeMenus(event.target));
on("click", "[data-opens]", (button) => {
  // A dialog gives the focus back to where it was, which must not be inside a closed menu.
  button.closest(".menu")?.querySelector("summary")?.focus();
  closeMenus();
  the(`#${button.dataset.opens}`, HTMLDialogElement).showModal();
});
on("click", "[data-closes]", (button) => button.closest("dialog")?.close());
on("click", "[data-copies]", async (button) => {
  const text = the("pre", HTMLPreElement, button.parentElement ?? document);
  // Plain HTTP has no clipboard, but selected text is one key from it.
  if (!navigator.clipboard) return getSelection()?.selectAllChildren(text);
  await navigator.clipboard.writeText(text.textContent ?? "");
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 1500);
});
on("keydown", "body", (_, event) => {
  const field = event.target instanceof Element ? event.target.closest("input, textarea, select") : null;
  if (event.key === "Escape") {
    field?.closest(".menu")?.querySelector("summary")?.focus();
    closeMenus();
  } else if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    field?.closest("form")?.requestSubmit();
  } else if (event.key === "Enter" && field?.matches("#picker input")) {
    event.preventDefault();
  } else if (event.key === "/" && !field && document.querySelector("input[type=search]")) {
    event.preventDefault();
    the("input[type=search]", HTMLInputElement).focus();
  }
});
on("input", "#picker [name=skill], #picker [name=tags]", () => {
  the("#picker [value=chosen]", HTMLInputElement).checked = true;
});

// Saving

let hasUnsavedText = false;
on("input", "[data-keeps] :not([type=search])", () => (hasUnsavedText = true));
addEventListener("beforeunload", (event) => {
  if (hasUnsavedText) event.preventDefault();
});
document.addEventListener("htmx:before:response", (event) => {
  const { response, sourceElement } = /** @type {CustomEvent} */ (event).detail.ctx;
  if (response.headers.has("hx-redirect") && sourceElement.matches("[data-keeps]")) hasUnsavedText = false;
});
document.addEventListener("htmx:error", (event) => {
  const { error, ctx } = /** @type {CustomEvent} */ (event).detail;
  if (error?.name === "AbortError") return;
  showAlert(ctx?.sourceElement?.querySelector(".outcome") ?? document.querySelector("#notice"), UNREACHABLE);
});
document.addEventListener("htmx:after:settle", ({ target }) => {
  showLocalTimes();
  if (!(target instanceof Element && target.matches(".outcome, #notice"))) return;
  closeMenus();
  target.scrollIntoView({ block: "nearest" });
  // Choosing the same archive again, once it is mended, must count as a change.
  const archive = target.closest("form")?.querySelector("[data-takes-drops]");
  if (archive instanceof HTMLInputElement) archive.value = "";
});

// An archive may be dropped anywhere on a page that takes one.

for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
  document.addEventListener(type, (event) => {
    const input = document.querySelector("body:not(.read-only) [data-takes-drops]");
    if (!(input instanceof HTMLInputElement && event.dataTransfer?.types.includes("Files"))) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type !== "drop") return;
    input.files = event.dataTransfer.files;
    input.dispatchEvent(new Event("change", { bubbles: true }));
  });
}

// A run

/**
 * Shows the lines of a run as they arrive. All markup in them was escaped by the server.
 * @param {ReadableStream<BufferSource>} body
 * @param {(name: string) => HTMLElement} part
 */
async function showRun(body, part) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    const lines = (rest + piece.value).split("\n");
    rest = lines.pop() ?? "";
    for (const { text, skill, answer, ending } of lines.map((line) => JSON.parse(line))) {
      if (text) part("answer").append(text);
      if (skill) part("skill").insertAdjacentHTML("beforeend", skill);
      if (!ending) continue;
      part("answer").classList.remove("streaming");
      part("answer").innerHTML = answer;
      part("ending").innerHTML = ending;
    }
  }
}

on("submit", "#run", async (_, event) => {
  event.preventDefault();
  const [form, result] = [the("#run", HTMLFormElement), the("#result", HTMLElement)];
  const [start, stop] = [the("#start", HTMLButtonElement), the("#stop", HTMLButtonElement)];
  if (start.disabled) return;
  const part = (/** @type {string} */ name) => the(`[data-part=${name}]`, HTMLElement, result);
  const stopping = new AbortController();
  stop.onclick = () => stopping.abort();
  [start.disabled, stop.hidden, result.ariaBusy] = [true, false, "true"];
  result.replaceChildren(the("#live", HTMLTemplateElement).content.cloneNode(true));
  result.scrollIntoView({ block: "nearest" });
  try {
    const body = new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, String(value)]));
    const headers = { "HX-Request": "true" };
    const response = await fetch(form.action, { method: "POST", body, headers, signal: stopping.signal });
    const kind = response.headers.get("content-type") ?? "";
    if (response.body && kind.includes("ndjson")) await showRun(response.body, part);
    else result.innerHTML = await response.text();
  } catch {
    showAlert(part("ending"), stopping.signal.aborted ? "You stopped this run." : UNREACHABLE);
  } finally {
    [start.disabled, stop.hidden, result.ariaBusy] = [false, true, "false"];
  }
});

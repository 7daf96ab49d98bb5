// What any page can ask for with a data attribute.

import { gettext } from "./i18n.js";

/** @param {HTMLElement} button */
async function copy(button) {
  const field = document.getElementById(button.dataset.copy ?? "");
  if (!(field instanceof HTMLInputElement)) return;
  field.select();
  if (!navigator.clipboard) return; // plain HTTP has none; the text is selected for Ctrl+C
  await navigator.clipboard.writeText(field.value);
  button.textContent = gettext("Copied");
}

document.addEventListener("click", (event) => {
  const button = event.target instanceof Element && event.target.closest("button");
  if (!button) return;
  const dialog = document.getElementById(button.dataset.opens ?? "");
  if (dialog instanceof HTMLDialogElement) dialog.showModal();
  if ("closes" in button.dataset) button.closest("dialog")?.close();
  if (button.dataset.copy) copy(button);
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLInputElement || target instanceof HTMLSelectElement)) return;
  if ("submits" in target.dataset) target.form?.requestSubmit();
  if (target instanceof HTMLInputElement && target.dataset.checksAll) {
    for (const box of document.getElementsByName(target.dataset.checksAll)) {
      if (box instanceof HTMLInputElement) box.checked = target.checked;
    }
  }
});

// A refused form may lie below the fold, where its message would go unseen.
const refused = document.querySelector('[aria-invalid="true"]');
if (refused instanceof HTMLElement) refused.focus();

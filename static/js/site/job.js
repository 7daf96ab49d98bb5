// Follows each job of templates/partials/job.html, and reloads the page when one ends.

import { ApiError, request } from "./api.js";
import { gettext } from "./i18n.js";

const POLL_MILLISECONDS = 700;

/** @type {Record<string, string>} */
const STATES = {
  queued: gettext("Queued"),
  running: gettext("Running"),
  waiting: gettext("Running"),
};

/** @param {HTMLElement} box */
async function follow(box) {
  /** @param {string} name */
  const part = (name) => /** @type {HTMLElement} */ (box.querySelector(`[data-job-${name}]`));
  /** @type {(name: string, text: string) => void} */
  const show = (name, text) => {
    if (part(name).textContent !== text) part(name).textContent = text; // or it is read out again
  };
  /** @param {unknown} error */
  const report = (error) => show("message", error instanceof Error ? error.message : "");

  part("cancel")?.addEventListener("click", () =>
    request(part("cancel").dataset.jobCancel ?? "", {}).catch(report),
  );
  for (;;) {
    try {
      const job = await request(box.dataset.job ?? "");
      if (!job.is_active) return location.reload();
      show("state", STATES[job.state] ?? "");
      show("message", job.message);
      box.querySelector("progress")?.setAttribute("value", job.progress);
      if (job.log) document.getElementById(`job-log-${job.id}`)?.replaceChildren(job.log);
      part("no-worker").hidden = job.worker_alive;
    } catch (error) {
      report(error);
      if (error instanceof ApiError && error.status >= 400 && error.status < 500) return;
    }
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
  }
}

for (const box of document.querySelectorAll("[data-job]")) {
  if (box instanceof HTMLElement) follow(box);
}

// The site's API as the save queue needs it: no request hangs, and failures are told apart.

import { request as call } from "../site/api.js";

/** @import { ApiError } from "../site/api.js" */

const TIMEOUT = 30_000; // milliseconds

/** @param {string} url @param {object} [body] makes it a POST */
export const request = (url, body) =>
  call(url, body, { cache: "no-store", signal: AbortSignal.timeout(TIMEOUT) });

/** Whether the same request may succeed later, as it is. @param {ApiError} error */
export const isPassing = ({ status }) =>
  status === 0 || status >= 500 || [408, 429].includes(status);

/** Whether the browser is signed out, or in as someone who cannot see this. @param {ApiError} error */
export const needsSignIn = ({ status, code }) =>
  status === 401 || status === 404 || code === "csrf";

/** `crypto.randomUUID` is missing on a team's plain-HTTP server. */
export function newOperationId() {
  const parts = crypto.getRandomValues(new Uint32Array(4));
  return Array.from(parts, (part) => part.toString(16).padStart(8, "0")).join("");
}

/** @typedef {"rtl" | "ltr"} Direction */

const WORD = /\p{L}[\p{L}\p{M}]*/gu;
const RIGHT_TO_LEFT = /^[\p{Script_Extensions=Arabic}\p{Script=Hebrew}\p{Script=Syriac}]/u;

/** @param {string} text */
export function countWords(text) {
  const words = text.match(WORD) ?? [];
  const rtl = words.filter((word) => RIGHT_TO_LEFT.test(word)).length;
  return { rtl, ltr: words.length - rtl };
}

/**
 * The direction of most of the text. The browser's own rule looks at the first word alone, and
 * turns round an Arabic line that opens with a Latin name.
 * @param {string} text
 * @param {Direction} [undecided] for text with no letters, or as many words each way
 * @returns {Direction}
 */
export function directionOf(text, undecided = "rtl") {
  const { rtl, ltr } = countWords(text);
  if (rtl === ltr) return undecided;
  return rtl > ltr ? "rtl" : "ltr";
}

/** @type {(direction: Direction) => Direction} */
export const opposite = (direction) => (direction === "rtl" ? "ltr" : "rtl");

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
 * turns round an Arabic line that opens with a Latin name. A long foreign name can outnumber the
 * words of its sentence, so it takes more than two thirds of them to go against what is expected.
 * @param {string} text
 * @param {Direction} [expected]
 * @returns {Direction}
 */
export function directionOf(text, expected = "rtl") {
  const words = countWords(text);
  return words[opposite(expected)] > 2 * words[expected] ? opposite(expected) : expected;
}

/** @type {(direction: Direction) => Direction} */
export const opposite = (direction) => (direction === "rtl" ? "ltr" : "rtl");

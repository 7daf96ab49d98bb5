/** @typedef {"rtl" | "ltr"} Direction */

const WORD = /\p{L}[\p{L}\p{M}]*/gu;
const RIGHT_TO_LEFT = /^[\p{Script_Extensions=Arabic}\p{Script=Hebrew}\p{Script=Syriac}]/u;

/** @param {string} text */
export function countWords(text) {
  const words = text.match(WORD) ?? [];
  const rtl = words.filter((word) => RIGHT_TO_LEFT.test(word)).length;
  return { rtl, ltr: words.length - rtl };
}

/** @type {(direction: Direction) => Direction} */
export const opposite = (direction) => (direction === "rtl" ? "ltr" : "rtl");

// An edit to a layer as a value: what it does, and what undoes it.

import { clash, inTextOrder, sameExtent, sameSpan } from "../text/spans.js";

/** @import { Extent } from "../text/offsets.js" */
/** @import { Span } from "../text/spans.js" */
/** @typedef {{spans: Span[], decided: Extent[]}} Content */
/** @typedef {{remove?: Span[], add?: Span[], decide?: Extent[], undecide?: Extent[]}} Edit */

/**
 * The spans that an edit would take out: those it names, those it replaces, and any in the way
 * of what it adds. The last kind arise only when another tab has changed the layer meanwhile.
 * @param {Content} content
 * @param {Edit} edit
 * @param {boolean} nesting
 */
export function takenOutBy({ spans }, { remove = [], add = [] }, nesting) {
  return spans.filter(
    (span) =>
      remove.some((it) => sameSpan(it, span)) ||
      add.some((it) => sameSpan(it, span) || clash(it, span, nesting)),
  );
}

/**
 * @param {Content} content
 * @param {Edit} edit
 * @param {boolean} nesting
 * @returns {Content}
 */
export function applied(content, edit, nesting) {
  const { add = [], decide = [], undecide = [] } = edit;
  const gone = new Set(takenOutBy(content, edit, nesting));
  const touched = [...decide, ...undecide];
  return {
    spans: [...content.spans.filter((span) => !gone.has(span)), ...add].sort(inTextOrder),
    decided: [
      ...content.decided.filter((extent) => !touched.some((it) => sameExtent(it, extent))),
      ...decide,
    ],
  };
}

/**
 * @param {Content} before
 * @param {Edit} edit
 * @param {boolean} nesting
 * @returns {Edit}
 */
export function inverse(before, edit, nesting) {
  /** @param {Extent} extent */
  const wasDecided = (extent) => before.decided.some((it) => sameExtent(it, extent));
  return {
    remove: edit.add,
    add: takenOutBy(before, edit, nesting),
    decide: edit.undecide?.filter(wasDecided),
    undecide: edit.decide?.filter((extent) => !wasDecided(extent)),
  };
}

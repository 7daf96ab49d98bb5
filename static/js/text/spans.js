// The server's span rules, as far as the page must know them to answer a key at once.

/** @import { Extent } from "./offsets.js" */
/**
 * @typedef {Extent & {
 *   class_id: number, unsure?: boolean, comment?: string, confidence?: number | null,
 * }} Span
 */

/** @type {(one: Extent, other: Extent) => boolean} */
export const overlap = (one, other) => one.start < other.end && other.start < one.end;

/** @type {(outer: Extent, inner: Extent) => boolean} */
export const contains = (outer, inner) => outer.start <= inner.start && inner.end <= outer.end;

/** @type {(one: Extent, other: Extent) => boolean} */
export const sameExtent = (one, other) => one.start === other.start && one.end === other.end;

/** @type {(one: Span, other: Span) => boolean} */
export const sameSpan = (one, other) => sameExtent(one, other) && one.class_id === other.class_id;

/** @type {(one: Span[], other: Span[]) => boolean} */
export const sameSpans = (one, other) =>
  one.length === other.length && one.every((span) => other.some((it) => sameSpan(it, span)));

/** Whether two spans cannot share a layer.
 * @type {(one: Extent, other: Extent, nesting: boolean) => boolean} */
export const clash = (one, other, nesting) =>
  overlap(one, other) && !(nesting && (contains(one, other) || contains(other, one)));

/** Whether one span takes the other's place: it clashes with it, or lies on the same letters.
 * @type {(one: Extent, other: Extent, nesting: boolean) => boolean} */
export const displaces = (one, other, nesting) =>
  sameExtent(one, other) || clash(one, other, nesting);

/** Text order, an outer span before those inside it.
 * @type {(one: Extent, other: Extent) => number} */
export const inTextOrder = (one, other) => one.start - other.start || other.end - one.end;

/** @type {(extent: Extent) => Extent} */
export const extentOf = ({ start, end }) => ({ start, end });

/** Without its remarks and its confidence. @type {(span: Span) => Span} */
export const bareSpan = ({ start, end, class_id }) => ({ start, end, class_id });

/** @type {(span: Span) => string} */
export const spanKey = (span) => `${span.start}-${span.end}-${span.class_id}`;

/**
 * The next item after a position, going round at the end.
 * @template {Extent} T
 * @param {T[]} items in text order
 * @param {Extent | null} position
 * @param {number} [step] 1, or -1 to go back
 * @returns {T | undefined}
 */
export function following(items, position, step = 1) {
  const ordered = step > 0 ? items : items.toReversed();
  return ordered.find((item) => position && inTextOrder(item, position) * step > 0) ?? ordered[0];
}

// What the three passes share: the text with its selection, the classes, and the keys.

import { request } from "../saving/api.js";
import { ApiError } from "../site/api.js";
import { gettext } from "../site/i18n.js";
import { Cursor } from "../text/cursor.js";
import { Passage } from "../text/passage.js";
import { followPointer } from "../text/pointer.js";
import { extentOf, spanKey } from "../text/spans.js";
import { excerpt, TextView } from "../text/view.js";
import { Classes } from "./classes.js";
import { ask } from "./dialogs.js";
import { button, byId, element, embedded } from "./dom.js";
import { Keys, keyCap } from "./keys.js";
import { movingCommands } from "./moves.js";
import { toast } from "./status.js";

/** @import { Layer } from "../editor/draft.js" */
/** @import { Extent } from "../text/offsets.js" */
/** @import { Direction } from "../text/direction.js" */
/** @import { Mark } from "../text/overlay.js" */
/** @import { Zone } from "../text/passage.js" */
/** @import { Span } from "../text/spans.js" */
/** @import { EntityClass, Ruling } from "./classes.js" */
/**
 * @typedef {Extent & {kind: string, mine: Span[], gold: Span[], reasons: string[]}} Mistake
 * @typedef {{f1: number | null, differences: Mistake[]}} Practice
 * @typedef {{
 *   id: number, text: string, allows_nesting: boolean, zones: Zone[], words: number[],
 *   cuts: number[], classes: EntityClass[], layer: Layer | null, suggestions: Span[],
 *   rulings: Ruling[], hints: (Extent & {ruling_id: number})[], practice?: Practice | null,
 *   direction: Direction,
 * }} DocumentView
 */

const CONTEXT_WORDS = 2;

/** Text that is set before its face arrives has to be shaped twice, and jumps. */
export async function openDesk() {
  const { fontSize, fontFamily } = getComputedStyle(byId("text"));
  const weights = ["normal", "bold"];
  await Promise.allSettled(
    weights.map((weight) => document.fonts.load(`${weight} ${fontSize} ${fontFamily}`, "ع a")),
  );
  return new Desk();
}

/** @param {string} kind of a difference between layers */
export function kindName(kind) {
  /** @type {Record<string, string>} */
  const names = {
    missed: gettext("Missed"),
    class: gettext("Class"),
    boundary: gettext("Boundary"),
    clitic: gettext("Clitic only"),
    added: gettext("Raised in conference"),
  };
  return names[kind];
}

export class Desk {
  /** @type {DocumentView} */
  document = embedded("document-data");
  /** @type {{urls: Record<string, string>, scope: string}} */
  #page = embedded("page-data");
  urls = this.#page.urls;
  scope = this.#page.scope;
  nesting = this.document.allows_nesting;
  passage = new Passage(this.document);
  view = new TextView(byId("text"), this.passage, { scroller: byId("sheet") });
  cursor = new Cursor(this.view, this.nesting);
  keys = new Keys();
  /** @type {(entityClass: EntityClass) => void} What a class's key or button does in this pass. */
  onClass = () => {};

  constructor() {
    const { classes, rulings } = this.document;
    this.classes = new Classes(classes, rulings, (entityClass) => this.#choose(entityClass));
    followPointer(this.cursor, byId("sheet"));
    this.keys.add(gettext("Selecting"), movingCommands(this.cursor));
    this.keys.add(
      gettext("Classes"),
      classes
        .filter(({ key }) => key)
        .map((it) => ({ label: it.name, keys: { [it.key]: () => this.#choose(it) } })),
    );
    document.addEventListener("copy", (event) => {
      if (!this.cursor.extent || document.activeElement !== this.view.host) return;
      event.clipboardData?.setData("text/plain", this.passage.slice(this.cursor.extent));
      event.preventDefault();
    });
    this.cursor.addEventListener("change", () => {
      const { extent, mark } = this.cursor;
      byId("spoken").textContent = extent && `${this.passage.slice(extent)} ${mark?.label ?? ""}`;
    });
    byId("next").addEventListener("click", () =>
      this.attempt(() => this.goOn({ skip: this.document.id })),
    );
    // The second half of a double click lands on the next document's page, and must not submit it.
    document.getElementById("submit")?.addEventListener("click", (event) => {
      if (event.detail > 1) event.stopImmediatePropagation();
    });
    document.getElementById("flag")?.addEventListener("click", () =>
      ask("flag-dialog", async (fields) => {
        await request(this.urls.flag, fields);
        await this.goOn();
      }),
    );
    for (const dialog of document.querySelectorAll("dialog")) {
      dialog.addEventListener("close", () => this.focusText());
    }
    this.focusText();
  }

  /** @param {EntityClass} entityClass */
  #choose(entityClass) {
    this.onClass(entityClass);
    if (!this.cursor.extent) this.classes.explain(entityClass.id);
    this.focusText();
  }

  focusText() {
    this.view.host.focus({ preventScroll: true });
  }

  /**
   * @param {Span} span
   * @param {string} [look]
   * @param {string} [note] follows the class's code in the label
   * @returns {Mark}
   */
  markOf(span, look = "span", note = "") {
    const { code } = this.classes.get(span.class_id);
    const label = [code, note, span.unsure && "?", span.comment && "…"].filter(Boolean).join(" ");
    return {
      ...extentOf(span),
      key: `${look}-${spanKey(span)}`,
      look,
      classId: span.class_id,
      label,
    };
  }

  /** The letters of an extent, as a name to put in a sentence. @param {Extent} extent */
  words(extent) {
    return element("bdi", { class: "words" }, this.passage.slice(extent));
  }

  /** One way of marking a place, in its context. @param {Extent} extent @param {Span[]} spans */
  reading(extent, spans) {
    const start = Math.min(extent.start, ...spans.map((span) => span.start));
    const end = Math.max(extent.end, ...spans.map((span) => span.end));
    const marks = spans.length
      ? spans.map((span) => this.markOf(span))
      : [{ ...extentOf(extent), key: "none", look: "dismissed", label: gettext("No entity") }];
    return excerpt(this.passage, this.passage.around({ start, end }, CONTEXT_WORDS), marks);
  }

  /**
   * A button that does what a key does, and hands the focus back to the text.
   * @param {string} label
   * @param {string} chord
   * @param {() => unknown} run
   * @param {Record<string, string | boolean>} [attributes]
   */
  action(label, chord, run, attributes = {}) {
    const act = () => {
      this.focusText();
      run();
    };
    const all = { class: "button small", name: chord || label, ...attributes };
    return button(all, act, label, chord && keyCap(chord));
  }

  /** Runs a request, and says why if it fails. @param {() => Promise<unknown>} action */
  async attempt(action) {
    try {
      await action();
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      toast(error.message);
    }
  }

  /**
   * Leaves for the user's next piece of work, or for the project's page if there is none.
   * @param {{skip?: number}} [options] a document that must not be it
   */
  async goOn(options = {}) {
    const { work } = await request(this.urls.next, options);
    window.location.assign(work?.url ?? this.urls.project);
  }
}

// A layer being edited: what the server last said, with the unsent edits on top.

import { Activity } from "../saving/activity.js";
import { newOperationId, request } from "../saving/api.js";
import { Outbox } from "../saving/outbox.js";
import { ApiError } from "../site/api.js";
import { sameSpan } from "../text/spans.js";
import { applied, inverse, takenOutBy } from "./edits.js";

/** @import { Operation } from "../saving/outbox.js" */
/** @import { Extent } from "../text/offsets.js" */
/** @import { Span } from "../text/spans.js" */
/** @import { Content, Edit } from "./edits.js" */
/**
 * @typedef {{
 *   id: number, kind: string, status: string, version: number, spans: Span[],
 *   decided: [number, number][],
 * }} Layer
 * @typedef {{
 *   displaced: (spans: Span[]) => void, refused: (edit: Edit, error: ApiError) => void,
 * }} Reports
 */

/** @type {(span: Span) => Span} */
const writable = ({ start, end, class_id, unsure = false, comment = "" }) => ({
  start,
  end,
  class_id,
  unsure,
  comment,
});

/** @type {(extent: Extent) => number[]} */
const asPair = ({ start, end }) => [start, end];

/** Fires "change" when its spans or its status may have. */
export class Draft extends EventTarget {
  /** @type {Content} */
  content = { spans: [], decided: [] };
  /** @type {Edit[]} */
  undoable = [];
  /** @type {Edit[]} */
  redoable = [];
  isOpen = false;
  #saved = this.content;
  #version = -1;
  #activity = new Activity();
  #submitId = newOperationId();
  #urls;
  #nesting;
  #reports;

  /**
   * @param {Layer} layer
   * @param {{urls: Record<string, string>, scope: string, nesting: boolean}} page
   * @param {Reports} reports
   */
  constructor(layer, { urls, scope, nesting }, reports) {
    super();
    this.#urls = urls;
    this.#nesting = nesting;
    this.#reports = reports;
    /** @type {Outbox<Edit & {seconds: number}>} */
    this.outbox = new Outbox(
      `${scope}:layer-${layer.id}`,
      (operation) => this.#deliver(operation),
      ({ body }, error) => this.#refuse(body, error),
    );
    this.#adopt(layer);
    this.outbox.recover();
    this.#replay();
    window.addEventListener("focus", () => this.#catchUp());
  }

  /** @param {Edit} edit */
  change(edit) {
    this.redoable = [];
    this.#perform(edit, this.undoable);
  }

  /** Returns the edit that it made. */
  undo() {
    return this.#perform(this.undoable.pop(), this.redoable);
  }

  redo() {
    return this.#perform(this.redoable.pop(), this.undoable);
  }

  /**
   * Sends what is unsent, then freezes the layer.
   * @param {{undecided?: string, reason?: string}} options
   */
  async submit(options) {
    await this.outbox.flush();
    const seconds = this.#activity.take();
    const body = { op_id: this.#submitId, version: this.#version, seconds, ...options };
    try {
      const answer = await request(this.#urls.submit, body);
      this.isOpen = false;
      return answer;
    } catch (error) {
      if (error instanceof ApiError) this.#adopt(error.body.layer);
      throw error;
    } finally {
      this.#replay();
    }
  }

  /** @param {Edit | undefined} edit @param {Edit[]} inverses */
  #perform(edit, inverses) {
    if (!edit || !this.isOpen) return undefined;
    const plain = { ...edit, add: edit.add?.map(writable), remove: edit.remove?.map(writable) };
    inverses.push(inverse(this.content, plain, this.#nesting));
    this.content = applied(this.content, plain, this.#nesting);
    this.outbox.add({ ...plain, seconds: this.#activity.take() });
    this.dispatchEvent(new Event("change"));
    return plain;
  }

  /** @param {Operation<Edit & {seconds: number}>} operation @returns {Promise<void>} */
  async #deliver(operation) {
    const { id, body } = operation;
    const version = this.#version;
    const remove = takenOutBy(this.#saved, body, this.#nesting).map(writable);
    let answer;
    try {
      answer = await request(this.#urls.edits, {
        op_id: id,
        version,
        remove,
        add: body.add,
        decide: body.decide?.map(asPair),
        undecide: body.undecide?.map(asPair),
        seconds: body.seconds,
      });
    } catch (error) {
      if (!(error instanceof ApiError) || error.code !== "stale") throw error;
      this.#adopt(error.body.layer);
      this.#replay();
      return await this.#deliver(operation);
    }

    if (answer.version === version + 1) {
      this.#saved = applied(this.#saved, { ...body, add: answer.added }, this.#nesting);
      this.#version = answer.version;
      const named = [...(body.remove ?? []), ...(body.add ?? [])];
      const displaced = remove.filter((span) => !named.some((it) => sameSpan(it, span)));
      if (displaced.length) this.#reports.displaced(displaced);
    } else {
      // The first answer to an edit that an earlier page, or another tab, had already sent.
      this.#adopt(await request(this.#urls.layer));
    }
    this.#replay(operation);
  }

  /** @param {Edit} edit @param {ApiError} error */
  #refuse(edit, error) {
    this.#adopt(error.body.layer);
    this.#replay(this.outbox.operations[0]);
    this.#reports.refused(edit, error);
  }

  /** Shows what another tab has saved. */
  async #catchUp() {
    if (!this.isOpen || this.outbox.operations.length) return;
    const layer = await request(this.#urls.layer).catch(() => null);
    if (this.outbox.operations.length || !layer || layer.version < this.#version) return;
    this.#adopt(layer);
    this.#replay();
  }

  /** @param {Layer | null | undefined} layer */
  #adopt(layer) {
    if (!layer) return;
    const decided = layer.decided.map(([start, end]) => ({ start, end }));
    this.#saved = { spans: layer.spans, decided };
    this.#version = layer.version;
    this.isOpen = layer.status === "draft";
  }

  /** @param {Operation<Edit>} [answered] is about to leave the outbox */
  #replay(answered) {
    this.content = this.outbox.operations
      .filter((operation) => operation !== answered)
      .reduce((content, { body }) => applied(content, body, this.#nesting), this.#saved);
    this.dispatchEvent(new Event("change"));
  }
}

// Every source beside the gold draft. The columns are equally wide, so their lines stay level.

import { byId, element } from "../desk/dom.js";
import { spanKey } from "../text/spans.js";
import { TextView } from "../text/view.js";

/** @import { Desk } from "../desk/desk.js" */
/** @import { Source } from "./evidence.js" */

export class Columns {
  /** @type {TextView[]} */
  #views = [];
  #desk;
  #sources;

  /** @param {Desk} desk @param {Source[]} sources */
  constructor(desk, sources) {
    this.#desk = desk;
    this.#sources = sources;
    desk.cursor.addEventListener("change", () => this.#mirrorSelection());
    byId("compare").addEventListener("click", () => this.toggle());
  }

  toggle() {
    const { cursor, view, passage } = this.#desk;
    const anchor = cursor.extent ?? passage.words[view.firstVisibleWord()];
    const isOn = byId("sheet").classList.toggle("is-comparing");
    byId("compare").setAttribute("aria-pressed", String(isOn));
    if (!this.#views.length) this.#build();
    this.#mirrorSelection();
    if (anchor) view.reveal(anchor);
    this.#desk.focusText();
  }

  #build() {
    const desk = this.#desk;
    const keys = this.#sources.map(({ spans }) => new Set(spans.map(spanKey)));
    this.#views = this.#sources.map(({ name, spans }) => {
      const host = element("div", { class: "corpus-text" });
      const heading = element("h2", { class: "column-name" }, element("bdi", {}, name));
      byId("columns").append(element("section", { class: "column is-source" }, heading, host));
      const view = new TextView(host, desk.passage, { scroller: byId("sheet") });
      const isUnanimous = (/** @type {string} */ key) => keys.every((set) => set.has(key));
      view.show(
        spans.map((span) => desk.markOf(span, isUnanimous(spanKey(span)) ? "agreed" : "span")),
      );
      host.addEventListener("click", ({ clientX: x, clientY: y }) => {
        desk.cursor.selectWord(view.layout.nearestWord({ x, y }));
        desk.focusText();
      });
      return view;
    });
  }

  #mirrorSelection() {
    for (const view of this.#views) view.showSelection(this.#desk.cursor.extent, false);
  }
}

// The current row: its citation form, its decision, its kin, and what is written about it.

import { button, field, fill, h, key } from "../dom.js";
import { get } from "../http.js";
import { CLASSES, badge, labelButton } from "../labels.js";
import { number, t } from "../text.js";
import { Evidence } from "./evidence.js";

const TEXTS = { definition: "D", note: "N", example: "X" };
const MAX_TEXT = 20_000;
// While an arrow key is held, the rows that fly past need no evidence.
const SETTLE_MS = 60;

export class Detail {
  row = null;
  fields = {};
  // What each field held when it was last filled or saved.
  #seen = {};
  #timer;

  constructor({ decide, edits, list }) {
    Object.assign(this, { edits, list });
    this.evidence = new Evidence((sentence) => this.#addExample(sentence));
    this.fields.term = h("input.headword.words", { "aria-label": t("field.citation"), title: t("field.citationHint"), maxlength: 500 });
    for (const name of Object.keys(TEXTS)) this.fields[name] = h("textarea", { rows: 2, maxlength: MAX_TEXT });
    for (const [name, control] of Object.entries(this.fields)) this.#wire(name, control);
    const choice = (label, text) => Object.assign(labelButton(label, t(text), () => decide(label)), { title: t(`about.${label}`) });
    this.buttons = [choice("yes", "act.accept"), choice("none", "act.reject"), ...CLASSES.map((name) => choice(name, `label.${name}`))];
    const clear = button([key("⌫"), t("act.clear")], () => decide(null), ".plain.clear");
    [this.facts, this.variants, this.longer, this.shorter] = [h("p.facts"), h("dd.words"), h("dd.words"), h("dd.words")];
    const kin = ["variants", "longer", "shorter"].map((name) => [h("dt", t(`detail.${name}`)), this[name]]);
    const texts = Object.entries(TEXTS).map(([name, shortcut]) => {
      const labelled = field(t(`field.${name}`), this.fields[name]);
      labelled.firstChild.append(key(shortcut));
      return labelled;
    });
    this.element = h(
      "section.detail",
      { "aria-label": t("detail.name") },
      h("div.head", this.fields.term, this.facts),
      h("div.decide", { role: "group", "aria-label": t("detail.decision") }, this.buttons, clear),
      h("dl.kin", kin),
      this.evidence.element,
      h("div.texts", texts),
    );
  }

  #wire(name, control) {
    control.addEventListener("blur", () => this.#commit(name));
    control.addEventListener("keydown", (event) => {
      if (event.isComposing || !(event.key === "Escape" || (event.key === "Enter" && !event.shiftKey))) return;
      event.preventDefault();
      this.list.element.focus();
    });
  }

  #commit(name) {
    const [control, seen] = [this.fields[name], this.#seen[name]];
    const value = control.value.trim();
    if (!this.row || value === seen) return;
    if (name === "term" && !value) return (control.value = seen);
    control.value = this.#seen[name] = value;
    this.edits.set([this.row], { [name]: value || null }, { [name]: seen });
  }

  #addExample(sentence) {
    const control = this.fields.example;
    if (!control.value.includes(sentence)) control.value = `${control.value}\n${sentence}`;
    this.#commit("example");
  }

  show(row) {
    if (row === this.row) return;
    for (const name of Object.keys(this.fields)) this.#commit(name);
    this.row = row;
    this.element.classList.toggle("vacant", !row);
    clearTimeout(this.#timer);
    this.evidence.clear();
    fill(this.longer);
    fill(this.shorter);
    if (!row) return;
    const counts = row.freq ? [t("count.times", { n: row.freq }), t("count.documents", { n: row.docs })] : [t("detail.absent")];
    fill(this.facts, [...counts, row.pattern].filter(Boolean).join(" · "));
    fill(this.variants, row.variants.map((variant) => h("span", variant)));
    this.variants.title = row.variants.join(" · ");
    this.draw();
    this.#timer = setTimeout(() => {
      this.evidence.show(row, this.list.query.review);
      this.#showRelatives(row);
    }, SETTLE_MS);
  }

  /** What can change while the row is shown. Text that is being typed is left alone. */
  draw() {
    if (!this.row) return;
    for (const each of this.buttons) each.ariaPressed = each.dataset.label === this.row.label;
    for (const [name, control] of Object.entries(this.fields)) {
      const typing = control === document.activeElement && control.value !== this.#seen[name];
      const value = this.row[name] ?? "";
      if (typing) continue;
      if (control.value !== value) control.value = value;
      // A field changes line breaks, and that is no edit.
      this.#seen[name] = control.value;
    }
  }

  async #showRelatives(row) {
    const found = await get(`/api/rows/${row.id}/relatives`, { review: this.list.query.review }).catch(() => ({}));
    if (row !== this.row) return;
    const link = (data) =>
      button([data.term, h("small", number(data.freq)), badge(data.label)], () => this.list.visit(data), ".plain");
    for (const [kind, rows] of Object.entries(found)) fill(this[kind], rows.length ? rows.map(link) : h("span.quiet", "–"));
  }
}

// The controls above the list.

import { field, fill, h, options, select } from "../dom.js";
import { get } from "../http.js";
import { number, t } from "../text.js";

const STATUSES = ["open", "accepted", "rejected", "all"];
const TYPING_MS = 200;

export class Filters {
  #measures = [];
  #timer;

  constructor(changed) {
    const now = () => (clearTimeout(this.#timer), (this.#timer = null), changed());
    const soon = () => (clearTimeout(this.#timer), (this.#timer = setTimeout(now, TYPING_MS)));
    /** Apply at once what has been typed. */
    this.flush = () => this.#timer && now();
    this.search = h("input", { type: "search", placeholder: t("filter.searchHint"), maxlength: 200, oninput: soon });
    this.least = h("input", { type: "number", min: 1, placeholder: "1", oninput: soon });
    [this.kind, this.length, this.pattern, this.measure] = [0, 1, 2, 3].map(() => select({ onchange: now }, []));
    const fields = ["search", "kind", "length", "least", "pattern", "measure"].map((name) =>
      field(t(`filter.${name}`), this[name]),
    );
    this.kindField = fields[1];
    this.element = h("div.filters", { role: "search" }, fields);
    this.counts = STATUSES.map(() => h("span.count"));
    const tabs = STATUSES.map((value, at) =>
      h(
        "label",
        h("input.unseen", { type: "radio", name: "status", value, checked: !at }),
        t(`status.${value}`),
        this.counts[at],
      ),
    );
    this.statuses = h("div.tabs", { role: "radiogroup", "aria-label": t("filter.status"), onchange: now }, tabs);
  }

  /** Offer what the current list has, and keep the choices that it still has. */
  async load() {
    const { kinds, lengths, patterns, measures, most } = await get("/api/choices");
    const offer = (control, first, pairs) => fill(control, options([["", t(first)], ...pairs], control.value));
    [this.#measures, this.most] = [measures, most];
    this.kindField.hidden = !kinds.length;
    offer(
      this.kind,
      "kind.usual",
      [...kinds, ...(kinds.length ? ["any"] : [])].map((kind) => [kind, t(`kind.${kind}`)]),
    );
    offer(this.length, "filter.any", [
      ...(lengths.includes(1) ? [["phrases", t("filter.phrases")]] : []),
      ...lengths.map((n) => [`${n}`, t("count.words", { n })]),
    ]);
    offer(
      this.pattern,
      "filter.any",
      patterns.map((pattern) => [pattern, pattern]),
    );
    offer(
      this.measure,
      "filter.learned",
      measures.map(({ name }) => [name, name === "freq" ? t("list.freq") : name]),
    );
  }

  /** Leave only a search, among all rows. */
  searchAll(text) {
    this.kind.value = this.length.value = this.least.value = this.pattern.value = "";
    this.search.value = text;
    this.statuses.querySelector("[value=all]").checked = true;
  }

  /** Whether something was typed that the list does not show yet. */
  get pending() {
    return !!this.#timer;
  }

  showCounts(counts) {
    STATUSES.forEach((status, at) => fill(this.counts[at], number(counts[status])));
  }

  get query() {
    return {
      search: this.search.value,
      n: Number(this.length.value) || null,
      phrases: this.length.value === "phrases",
      kind: this.kind.value,
      min_freq: Math.min(Math.max(Math.floor(this.least.value), 0), 1e15),
      pattern: this.pattern.value,
      measure: this.#measures.find(({ name }) => name === this.measure.value)?.formula ?? null,
      status: this.statuses.querySelector(":checked").value,
    };
  }
}

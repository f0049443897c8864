// What comes of a study's labels: agreement, the gold set, measures compared, and one evolved.

import { button, check, field, fill, form, h, table, whileBusy } from "../dom.js";
import { download, get, post, request } from "../http.js";
import { CLASSES, badge } from "../labels.js";
import { rankBy } from "../review/page.js";
import { progress, withProgress } from "../state.js";
import { decimal, has, number, t } from "../text.js";

export const step = (place, title, ...content) =>
  h("div.card.stack", h("h2", h("span.step", place), t(title)), content);

const folded = (title, ...content) => h("details", h("summary", title), content);
const labelName = (label) => (has(`task.${label}`) ? t(`task.${label}`) : label);
const lengthName = (n) => (n === "all" ? t("compare.all") : t("count.words", { n: Number(n) }));

export class Results {
  #begun = 0;
  #evolution = null;
  #agreement = null;
  #turn = 0;

  /** `changed` is called when an evolution starts or is stopped. */
  constructor(address, changed) {
    Object.assign(this, { address, changed });
    for (const name of ["agreement", "gold", "comparison", "evolution"]) this[name] = h(`div.stack.${name}`);
    const classes = CLASSES.map((value) =>
      check(t(`label.${value}`), { name: "classes", value, checked: value !== "frequent" }),
    );
    const least = (name, attributes) => h("input", { name, type: "number", required: true, ...attributes });
    this.rules = form(
      ".fields",
      () => {},
      h("fieldset", h("legend", t("gold.classes")), classes),
      field(t("gold.minKappa"), least("min_kappa", { value: 0.6, min: -1, max: 1, step: "any" })),
      field(t("gold.minPositives"), least("min_positives", { value: 10, min: 0 })),
    );
    this.rules.addEventListener(
      "change",
      () => this.rules.reportValidity() && (fill(this.comparison), this.load(this.#begun)),
    );
    this.compare = button(t("compare.run"), () => whileBusy(this.compare, () => this.#compare()));
    this.evolve = h("button", t("evolve.run"));
    const minutes = field(t("evolve.minutes"), least("minutes", { value: 2, min: 0.01, max: 1440, step: "any" }));
    const evolve = (data) =>
      post(`${address}/evolution`, { ...this.#chosen, seconds: 60 * data.get("minutes") }).then(changed);
    this.elements = [
      step(2, "agreement.title", this.agreement),
      step(3, "gold.title", this.rules, this.gold),
      step(4, "compare.title", h("div.summary", h("p.quiet", t("compare.about")), this.compare), this.comparison),
      step(
        5,
        "evolve.title",
        form(".summary.evolve", evolve, h("p.quiet", t("evolve.about")), minutes, this.evolve),
        this.evolution,
      ),
    ];
  }

  get #chosen() {
    const data = new FormData(this.rules);
    return { ...Object.fromEntries(data), classes: data.getAll("classes").join() };
  }

  /** `begun` is how many annotators have given a label. */
  async load(begun) {
    const turn = ++this.#turn;
    this.#begun = begun;
    if (!this.rules.checkValidity()) return;
    const lacking = begun < 2 ? "agreement.wait" : !this.#chosen.classes && "gold.noClass";
    const found = lacking
      ? { message: t(lacking) }
      : await get(`${this.address}/agreement`, this.#chosen).catch((error) => error);
    const now = found.message ?? JSON.stringify(found);
    if (turn !== this.#turn || now === this.#agreement) return;
    this.#agreement = now;
    this.compare.disabled = this.evolve.disabled = found.negatives == null;
    if (found.message) return [this.agreement, this.gold].forEach((part) => fill(part, h("p.quiet", found.message)));
    this.#showAgreement(found);
    const { chosen, positives, negatives } = found;
    if (negatives === null)
      return fill(this.gold, h("p.notice", chosen.length ? t("gold.few", { positives }) : t("gold.noPair")));
    const saving = button(t("gold.download"), () => download(`${this.address}/gold`, this.#chosen));
    fill(
      this.gold,
      h("div.summary", h("p", t("gold.made", { names: chosen.join(", "), positives, negatives })), saving),
    );
  }

  #showAgreement({ kappa, counts, disagreements }) {
    const open = [...this.agreement.querySelectorAll("details")].map((each) => each.open);
    const classes = [...new Set(kappa.rows.map(([name]) => name))];
    const pairs = [...Map.groupBy(kappa.rows, ([, a, b]) => JSON.stringify([a, b])).values()].map((lines) => {
      const [[, a, b, items, value, level], ...byClass] = lines;
      const overall = [level && h(`span.badge.${level}`, t(`level.${level}`)), " ", h("b", decimal(value, 2))];
      return [`${a} – ${b}`, number(items), overall, ...byClass.map((line) => decimal(line[4], 2))];
    });
    const head = [
      t("agreement.pair"),
      t("agreement.items"),
      "κ",
      ...classes.slice(1).map((name) => `κ: ${labelName(name)}`),
    ];
    const differing = disagreements.rows.map(([term, ...labels]) => [
      h("span.words", term),
      ...labels.map((label) => badge(label, labelName(label))),
    ]);
    const tallies = counts.rows.map(([name, ...each]) => [name, ...each.map(number)]);
    fill(
      this.agreement,
      table(t("agreement.title"), head, pairs, (at) => at > 0),
      h("small", t("agreement.levels")),
      folded(
        t("agreement.differing", { n: disagreements.total }),
        table(t("agreement.title"), [t("field.term"), ...disagreements.columns.slice(1)], differing),
      ),
      folded(
        t("agreement.counts"),
        table(
          t("agreement.counts"),
          [t("study.annotator"), ...counts.columns.slice(1).map(labelName)],
          tallies,
          (at) => at > 0,
        ),
      ),
    );
    this.agreement.querySelectorAll("details").forEach((each, at) => (each.open = open[at] ?? false));
  }

  async #compare() {
    const lengths = await withProgress(this.comparison, post(`${this.address}/evaluation`, this.#chosen));
    const parts = lengths.map(({ n, items, positives, rivals, table: { rows }, plots }) => {
      const figures = Object.entries(plots).map(([name, svg]) => {
        const src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
        const saving = h("a", { href: src, download: `${name}-${n}.svg` }, "SVG");
        return h(
          `figure.${name}`,
          h("img", { src, alt: t(`plot.${name}`) }),
          h("figcaption", t(`plot.${name}`), " ", saving),
        );
      });
      const cells = rows.map(([name, ap, low, high, f1, p]) => [
        name,
        decimal(ap),
        `${decimal(low)}–${decimal(high)}`,
        decimal(f1),
        decimal(p),
      ]);
      const head = [t("filter.measure"), "AP", t("compare.interval"), t("compare.f1"), "p"];
      return folded(
        [h("b", lengthName(n)), ` · ${t("compare.best", { name: rows[0][0], ap: decimal(rows[0][1]) })}`],
        h("p.quiet", t("compare.facts", { items, positives, rivals })),
        h("div.figures", figures),
        table(t("compare.title"), head, cells, (at) => at > 0),
      );
    });
    if (parts.length) parts[0].open = true;
    fill(this.comparison, parts);
  }

  showEvolution({ name, evolving, evolved }) {
    const now = JSON.stringify([evolving, evolved]);
    if (now === this.#evolution) return;
    this.#evolution = now;
    if (evolving.busy) {
      const stop = button(t("evolve.stop"), () => request("DELETE", `${this.address}/evolution`).then(this.changed));
      return fill(this.evolution, h("div.summary", progress(evolving), stop));
    }
    const head = [t("filter.length"), t("evolve.verdict"), t("evolve.ap"), t("evolve.rivalAp"), t("evolve.rival")];
    const rows = evolved?.table.rows.map(([n, verdict, ap, rivalAp, rival]) => [
      lengthName(n),
      t(`evolve.${verdict}`),
      decimal(ap),
      decimal(rivalAp),
      rival,
    ]);
    fill(
      this.evolution,
      evolving.error && h("p.notice", evolving.error),
      evolved && [
        table(t("evolve.title"), head, rows, (at) => at === 2 || at === 3),
        h("pre", evolved.formula),
        h(
          "div.summary",
          h("small", !evolved.complete && t("evolve.cut")),
          button(t("evolve.rank"), () => rankBy(`evolved: ${name}`), ".primary"),
        ),
      ],
    );
  }
}

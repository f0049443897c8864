// The agreement between a study's annotators, and the gold set that their labels make.

import { button, check, field, fill, form, h, table } from "../dom.js";
import { download, get } from "../http.js";
import { CLASSES, badge } from "../labels.js";
import { decimal, number, sentence, t } from "../text.js";
import { folded, labelName, saving } from "./parts.js";

export class GoldSet {
  agreement = h("div.stack.agreement");
  verdict = h("div.stack.gold");
  // It changes whenever the gold set does, and is null while there is none.
  digest = null;
  // How many annotators have given a label, and are not left out.
  begun = 0;
  #shown = null;
  #turn = 0;

  /** `changed` is called when the rules change. */
  constructor(address, changed) {
    this.address = address;
    const classes = CLASSES.map((value) =>
      check(t(`label.${value}`), { name: "classes", value, checked: value !== "frequent" }),
    );
    const least = (name, attributes) => h("input", { name, type: "number", required: true, ...attributes });
    this.form = form(
      ".stack",
      () => {},
      h(
        "div.fields",
        h("fieldset", h("legend", t("gold.classes")), classes),
        field(t("gold.minKappa"), least("min_kappa", { value: 0.6, min: -1, max: 1, step: "any" })),
        field(t("gold.minPositives"), least("min_positives", { value: 10, min: 0 })),
      ),
      check(t("gold.others"), { name: "others", value: "negative" }),
    );
    this.form.addEventListener("change", () => this.form.reportValidity() && changed());
  }

  get rules() {
    const data = new FormData(this.form);
    return { ...Object.fromEntries(data), classes: data.getAll("classes").join() };
  }

  async load() {
    const [turn, rules] = [++this.#turn, this.rules];
    if (!this.form.checkValidity()) return;
    const lacking = this.begun < 2 ? "agreement.wait" : !rules.classes && "gold.noClass";
    const found = lacking
      ? { message: t(lacking) }
      : await get(`${this.address}/agreement`, rules).catch((error) => error);
    const now = found.message ?? JSON.stringify([found, rules]);
    if (turn !== this.#turn || now === this.#shown) return;
    [this.#shown, this.digest] = [now, found.gold ?? null];
    if (found.message) return [this.agreement, this.verdict].forEach((part) => fill(part, h("p.quiet", found.message)));
    this.#showAgreement(found, rules);
    const save = button(t("gold.download"), () => download(`${this.address}/gold`, rules));
    const text = sentence(found.verdict);
    fill(this.verdict, found.gold ? h("div.summary", h("p", text), save) : h("p.notice", text));
  }

  #showAgreement({ kappa, counts, disagreements }, rules) {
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
    const save = (name, shown) => saving("study.download", `${this.address}/agreement/${name}`, rules, shown);
    fill(
      this.agreement,
      h("small", t("agreement.levels")),
      table(t("agreement.title"), head, pairs, (at) => at > 0),
      save("kappa", kappa),
      folded(
        t("agreement.differing", { n: disagreements.total }),
        table(t("agreement.title"), [t("study.item"), ...disagreements.columns.slice(1)], differing),
        save("disagreements", disagreements),
      ),
      folded(
        t("agreement.counts"),
        table(
          t("agreement.counts"),
          [t("study.annotator"), ...counts.columns.slice(1).map(labelName)],
          tallies,
          (at) => at > 0,
        ),
        save("counts", counts),
      ),
    );
    this.agreement.querySelectorAll("details").forEach((each, at) => (each.open = open[at] ?? false));
  }
}

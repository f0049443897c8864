// Evolving measures from a study's gold set. Every formula is kept.

import { button, field, fill, form, h, table } from "../dom.js";
import { download, post, request } from "../http.js";
import { rankBy } from "../review/page.js";
import { progress } from "../state.js";
import { decimal, t } from "../text.js";
import { folded, lengthName, notices } from "./parts.js";

export class Evolution {
  #status = h("div.stack");
  #runs = h("div.stack.evolution");
  #start = h("button", t("evolve.run"));
  #shown = {};

  /** `gold` is the study's GoldSet, and `changed` is called when an evolution starts or is stopped. */
  constructor(address, gold, changed) {
    Object.assign(this, { address: `${address}/evolution`, gold, changed });
    const minutes = h("input", { name: "minutes", type: "number", required: true, value: 2, min: 0.01, max: 1440, step: "any" });
    const start = (data) => post(this.address, { ...gold.rules, seconds: 60 * data.get("minutes") }).then(changed);
    const about = h("p.quiet", t("evolve.about"));
    this.elements = [
      form(".summary.evolve", start, about, field(t("evolve.minutes"), minutes), this.#start),
      this.#status,
      this.#runs,
    ];
  }

  show({ evolving, evolved }) {
    this.#start.disabled = !this.gold.digest || evolving?.busy;
    const now = { status: JSON.stringify(evolving), runs: `${evolved.length} ${this.gold.digest}` };
    if (now.status !== this.#shown.status) {
      const stop = button(t("evolve.stop"), () => request("DELETE", this.address).then(this.changed));
      const failure = evolving?.error ? [evolving.error] : [];
      fill(this.#status, evolving?.busy ? h("div.summary", progress(evolving), stop) : notices(failure));
    }
    if (now.runs !== this.#shown.runs) {
      const runs = evolved.map((run, place) => this.#run(run, place)).reverse();
      if (runs.length) runs[0].open = true;
      fill(this.#runs, runs);
    }
    this.#shown = now;
  }

  #run({ name, formula, complete, gold, warnings, table: { columns, rows } }, place) {
    const head = [t("filter.length"), t("evolve.verdict"), t("evolve.ap"), t("evolve.rivalAp"), t("evolve.rival")];
    const cells = rows.map((row) => {
      const { n, verdict, ap, builtin_ap, builtin } = Object.fromEntries(columns.map((each, at) => [each, row[at]]));
      return [lengthName(n), t(`evolve.${verdict}`), decimal(ap), decimal(builtin_ap), builtin];
    });
    return folded(
      [h("b", name), gold && gold !== this.gold.digest && h("small", ` · ${t("evolve.otherGold")}`)].filter(Boolean),
      notices(warnings),
      table(t("evolve.title"), head, cells, (at) => at === 2 || at === 3),
      h("pre", formula),
      h(
        "div.summary",
        h("small", !complete && t("evolve.cut")),
        h(
          "div.actions",
          button(t("study.download"), () => download(`${this.address}/${place}/table`)),
          button(t("evolve.download"), () => download(`${this.address}/${place}/formula`)),
          button(t("evolve.rank"), () => rankBy(name), ".primary"),
        ),
      ),
    );
  }
}

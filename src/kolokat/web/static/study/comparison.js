// The measures compared on a study's gold set.

import { button, fill, h, table, whileBusy } from "../dom.js";
import { post } from "../http.js";
import { badge } from "../labels.js";
import { state, withProgress } from "../state.js";
import { decimal, t } from "../text.js";
import { folded, labelName, lengthName, notices, saving } from "./parts.js";

export class Comparison {
  #output = h("div.stack.comparison");
  #run = button(t("compare.run"), () => whileBusy(this.#run, () => this.#compare()));
  // The gold set and the list that the comparison on screen was made from.
  #basis = null;

  /** `gold` is the study's GoldSet. */
  constructor(address, gold) {
    Object.assign(this, { address: `${address}/evaluation`, gold });
    this.elements = [h("div.summary", h("p.quiet", t("compare.about")), this.#run), this.#output];
  }

  show() {
    this.#run.disabled = !this.gold.digest;
    if (!this.#basis || this.#basis === `${this.gold.digest} ${state.review}`) return;
    this.#basis = null;
    fill(this.#output, h("p.notice", t("compare.stale")));
  }

  async #compare() {
    this.#basis = null;
    const rules = this.gold.rules;
    const { basis, lengths, left_out, warnings } = await withProgress(this.#output, post(this.address, rules));
    await this.gold.load();
    const parts = lengths.map(length);
    if (parts.length) parts[0].open = true;
    const lost = left_out.rows.map(([term, label, reason]) => [
      h("span.words", term),
      badge(label, labelName(label)),
      t(`reason.${reason}`),
    ]);
    fill(
      this.#output,
      notices(warnings),
      lost.length > 0 &&
        folded(
          t("compare.leftOut", { n: left_out.total }),
          table(t("compare.title"), [t("study.item"), t("study.label"), t("compare.reason")], lost),
          saving("study.download", `${this.address}/left-out`, rules, left_out),
        ),
      parts,
      saving("compare.download", `${this.address}/measures`, rules),
    );
    this.#basis = basis;
    this.show();
  }
}

function length({ n, items, positives, rivals, table: { rows }, plots }) {
  const figures = Object.entries(plots).map(([name, svg]) => {
    const src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
    const link = h("a", { href: src, download: `${name}-${n}.svg` }, "SVG");
    return h(`figure.${name}`, h("img", { src, alt: t(`plot.${name}`) }), h("figcaption", t(`plot.${name}`), " ", link));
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
}

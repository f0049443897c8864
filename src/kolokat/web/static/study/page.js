// Studies: drawing a sample, and following its annotators.

import { button, field, fill, form, h, select } from "../dom.js";
import { dialog } from "../frame.js";
import { get, post, request } from "../http.js";
import { state, withProgress } from "../state.js";
import { t } from "../text.js";
import { Annotators } from "./annotators.js";
import { Comparison } from "./comparison.js";
import { Evolution } from "./evolution.js";
import { GoldSet } from "./gold.js";
import { step } from "./parts.js";

const FOLLOW_MS = 2000;

export function studyPage() {
  const [head, body] = [h("div.summary"), h("div.stack")];
  const element = h("section.page", h("div.stack.narrow", head, body));
  let shown = null;

  async function enter(chosen = shown?.id) {
    const studies = await get("/api/studies");
    const id = (studies.find((study) => study.id === chosen) ?? studies[0])?.id ?? "";
    const pairs = [...studies.map((study) => [study.id, study.name]), ["", t("study.new")]];
    const choice = select(
      { "aria-label": t("page.study"), onchange: () => open(Number(choice.value) || "") },
      pairs,
      id,
    );
    fill(head, h("h1", t("page.study")), studies.length > 0 && choice);
    if (!shown || shown.id !== id) await open(id);
  }

  async function open(id) {
    shown = id ? new Study(id, () => enter(null)) : null;
    fill(body, shown?.element ?? drawing(enter));
    await shown?.follow();
  }

  async function follow() {
    if (!element.hidden && !document.hidden) await shown?.follow().catch(() => {});
    setTimeout(follow, FOLLOW_MS);
  }

  setTimeout(follow, FOLLOW_MS);
  return { element, enter };
}

function drawing(drawn) {
  async function submit(data) {
    const annotators = data
      .get("annotators")
      .split("\n")
      .map((name) => name.trim())
      .filter(Boolean);
    await drawn((await withProgress(status, post("/api/studies", { ...Object.fromEntries(data), annotators }))).id);
  }

  const status = h("div");
  const size = h("input", { name: "size", type: "number", min: 1, max: 5000, value: 1000, required: true });
  const seed = h("input", { name: "seed", type: "number", min: 0, value: 0, required: true });
  return form(
    ".card.stack",
    submit,
    h("h2", t("study.draw")),
    h("p.quiet", t("study.about")),
    field(t("study.name"), h("input", { name: "name", required: true, maxlength: 100 })),
    h("div.fields", field(t("study.size"), size), field(t("study.seed"), seed, t("study.seedHint"))),
    field(
      t("study.annotators"),
      h("textarea", { name: "annotators", rows: 3, required: true }),
      t("study.annotatorsHint"),
    ),
    status,
    h("div.summary", h("small", !state.review && t("review.noDocuments")), h("button.primary", t("study.draw"))),
  );
}

class Study {
  #turn = 0;

  constructor(id, deleted) {
    const [address, follow] = [`/api/studies/${id}`, () => this.follow()];
    const gold = new GoldSet(address, follow);
    Object.assign(this, { id, address, gold, annotators: new Annotators(address, follow) });
    [this.comparison, this.evolution] = [new Comparison(address, gold), new Evolution(address, gold, follow)];
    const remove = () =>
      dialog(t("study.deleting", { name: this.name }), h("p", t("study.deleteHint")), {
        confirm: t("study.delete"),
        submit: () => request("DELETE", address).then(deleted),
      });
    this.element = [
      step(1, "study.annotators", this.annotators.elements),
      step(2, "agreement.title", gold.agreement),
      step(3, "gold.title", gold.form, gold.verdict),
      step(4, "compare.title", this.comparison.elements),
      step(5, "evolve.title", this.evolution.elements),
      h("div", button(t("study.delete"), remove, ".plain")),
    ];
  }

  async follow() {
    const turn = ++this.#turn;
    const study = await get(this.address);
    if (turn !== this.#turn) return;
    this.name = study.name;
    this.annotators.show(study);
    this.gold.begun = study.annotators.filter(({ done, left_out }) => done && !left_out).length;
    await this.gold.load();
    this.comparison.show();
    if (turn === this.#turn) this.evolution.show(study);
  }
}

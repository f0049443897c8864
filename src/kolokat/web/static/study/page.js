// Studies: drawing a sample, and following its annotators.

import { button, field, fill, form, h, select, table } from "../dom.js";
import { announce, dialog } from "../frame.js";
import { download, get, post, request } from "../http.js";
import { state, withProgress } from "../state.js";
import { t } from "../text.js";
import { Results, step } from "./results.js";

const FOLLOW_MS = 2000;

export function studyPage() {
  const [head, body] = [h("div.summary"), h("div.stack")];
  const element = h("section.page", h("div.stack.narrow", head, body));
  let shown = null;

  async function enter(chosen = shown?.id) {
    const studies = await get("/api/studies");
    const id = chosen ?? studies[0]?.id ?? "";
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

  setInterval(() => element.hidden || document.hidden || shown?.follow().catch(() => {}), FOLLOW_MS);
  return { element, enter };
}

function drawing(drawn) {
  async function submit(data) {
    const annotators = data
      .get("annotators")
      .split(/[\n,;]/)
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
  #bars = [];
  #links = null;

  constructor(id, deleted) {
    Object.assign(this, { id, address: `/api/studies/${id}`, people: h("div.stack") });
    this.results = new Results(this.address, () => this.follow());
    const name = h("input", {
      name: "name",
      required: true,
      maxlength: 100,
      "aria-label": t("study.another"),
      placeholder: t("study.another"),
    });
    const add = async (data, element) => {
      await post(`${this.address}/annotators`, Object.fromEntries(data));
      element.reset();
      await this.follow();
    };
    const labels = button(t("study.labels"), () => download(`${this.address}/labels`));
    const foot = h("div.summary", form(".actions", add, name, h("button", t("add.confirm"))), labels);
    const remove = () =>
      dialog(t("study.deleting", { name: this.name }), h("p", t("study.deleteHint")), {
        confirm: t("study.delete"),
        submit: () => request("DELETE", this.address).then(deleted),
      });
    this.element = [
      step(1, "study.annotators", this.people, foot),
      this.results.elements,
      h("div", button(t("study.delete"), remove, ".plain")),
    ];
  }

  async follow() {
    const study = await get(this.address);
    const links = study.annotators.map(({ link }) => link).join();
    if (links !== this.#links) this.#showPeople(study);
    [this.name, this.#links] = [study.name, links];
    study.annotators.forEach(({ done }, at) => {
      const bar = h("progress", { value: done, max: study.items, "aria-label": t("study.progress") });
      fill(this.#bars[at], bar, h("span", t("task.progress", { done, total: study.items })));
    });
    this.results.showEvolution(study);
    await this.results.load(study.annotators.filter(({ done }) => done).length);
  }

  #withdraw(name) {
    dialog(t("study.withdrawing", { name }), h("p", t("study.withdrawHint")), {
      confirm: t("study.withdraw"),
      submit: () => request("DELETE", `${this.address}/links`, { name }).then(() => this.follow()),
    });
  }

  #linkCell(name, link) {
    if (link) return linkBox(name, link, () => this.#withdraw(name));
    const renew = () => post(`${this.address}/links`, { name }).then(() => this.follow());
    return h("div.summary", h("span.quiet", t("study.withdrawn")), button(t("study.renew"), renew));
  }

  #showPeople({ annotators }) {
    this.#bars = annotators.map(() => h("div.progress"));
    const rows = annotators.map(({ name, link }, at) => [name, this.#bars[at], this.#linkCell(name, link)]);
    const local = annotators.some(({ link }) => /^http:\/\/(127\.0\.0\.1|localhost|\[::1\]):/.test(link));
    const head = ["study.annotator", "study.progress", "study.link"].map((name) => t(name));
    fill(
      this.people,
      h("p.quiet", t("study.linksHint"), local && ` ${t("study.local")}`),
      table(t("study.annotators"), head, rows),
    );
  }
}

function linkBox(name, link, withdraw) {
  const box = h("input", {
    readonly: true,
    value: link,
    "aria-label": `${t("study.link")}: ${name}`,
    onfocus: () => box.select(),
  });
  const copy = button(t("study.copy"), () => {
    box.select();
    // The newer clipboard API is closed to plain HTTP on a network.
    document.execCommand("copy");
    fill(copy, t("study.copied"));
    announce(t("study.copied"));
    setTimeout(() => fill(copy, t("study.copy")), 1500);
  });
  const open = h("a.button", { href: link, target: "_blank", rel: "noreferrer" }, t("study.open"));
  return h("div.link", box, copy, open, button(t("study.withdraw"), withdraw, ".plain"));
}

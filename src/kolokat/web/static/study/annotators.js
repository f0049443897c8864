// A study's annotators: their progress and links, and what the owner can do with each.

import { button, field, fill, form, h, select, table } from "../dom.js";
import { announce, dialog } from "../frame.js";
import { download, request } from "../http.js";
import { sentence, t } from "../text.js";

const nameInput = (attributes) => h("input", { name: "name", required: true, maxlength: 100, ...attributes });

export class Annotators {
  #bars = [];
  #shown = null;
  #people = h("div.stack");

  /** `changed` is called after every change. */
  constructor(address, changed) {
    this.change = (method, path, body) => request(method, path, body).then(changed);
    [this.annotators, this.links] = [`${address}/annotators`, `${address}/links`];
    const name = nameInput({ "aria-label": t("study.another"), placeholder: t("study.another") });
    const add = (data, element) =>
      this.change("POST", this.annotators, Object.fromEntries(data)).then(() => element.reset());
    const labels = button(t("study.labels"), () => download(`${address}/labels`));
    this.elements = [this.#people, h("div.summary", form(".actions", add, name, h("button", t("add.confirm"))), labels)];
  }

  show({ annotators, address, items }) {
    // Progress alone redraws only the bars, so that a selected link stays selected.
    const now = JSON.stringify([annotators.map((each) => ({ ...each, done: 0 })), address]);
    if (now !== this.#shown) this.#draw(annotators, address);
    this.#shown = now;
    annotators.forEach(({ done }, at) => {
      const bar = h("progress", { value: done, max: items, "aria-label": t("study.progress") });
      fill(this.#bars[at], bar, h("span", t("task.progress", { done, total: items })));
    });
  }

  #draw(annotators, { host, hosts, local, moved }) {
    this.#bars = annotators.map(() => h("div.progress"));
    const rows = annotators.map((each, at) => [this.#nameCell(each), this.#bars[at], this.#linkCell(each)]);
    const head = ["study.annotator", "study.progress", "study.link"].map((name) => t(name));
    const settle = (name) => this.change("PUT", "/api/studies/host", { name });
    const pairs = hosts.map((each) => [each, each]);
    const choice = select({ onchange: () => settle(choice.value) }, pairs, host);
    fill(
      this.#people,
      moved &&
        h(
          "div.notice.summary",
          { role: "alert" },
          h("p", sentence(moved)),
          button(t("study.settle"), () => settle(host)),
        ),
      h("p.quiet", t("study.linksHint"), local && ` ${t("study.local")}`),
      hosts.length > 1 && field(t("study.host"), choice, t("study.hostHint")),
      rows.length > 0 && table(t("study.annotators"), head, rows),
    );
  }

  #nameCell({ name, left_out }) {
    const rename = () =>
      dialog(t("study.renaming", { name }), field(t("study.newName"), nameInput({ value: name })), {
        confirm: t("study.rename"),
        submit: (data) => this.change("PATCH", this.annotators, { name, new_name: data.get("name") }),
      });
    const remove = () =>
      dialog(t("study.removing", { name }), h("p", t("study.removeHint")), {
        confirm: t("study.remove"),
        submit: () => this.change("DELETE", this.annotators, { name }),
      });
    const toggle = () => this.change("PATCH", this.annotators, { name, left_out: !left_out });
    const actions = { [left_out ? "study.countIn" : "study.leaveOut"]: toggle, "study.rename": rename, "study.remove": remove };
    return [
      h("div.name", name, " ", left_out && h("span.badge", t("study.leftOut"))),
      h(
        "div.small-actions",
        Object.entries(actions).map(([text, act]) =>
          Object.assign(button(t(text), act, ".plain"), { ariaLabel: `${t(text)}: ${name}` }),
        ),
      ),
    ];
  }

  #linkCell({ name, link }) {
    if (!link) {
      const renew = button(t("study.renew"), () => this.change("POST", this.links, { name }));
      return h("div.summary", h("span.quiet", t("study.withdrawn")), renew);
    }
    const withdraw = () =>
      dialog(t("study.withdrawing", { name }), h("p", t("study.withdrawHint")), {
        confirm: t("study.withdraw"),
        submit: () => this.change("DELETE", this.links, { name }),
      });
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
}

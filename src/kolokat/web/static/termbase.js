// The terms so far: taking them out, and bringing a list in.

import { button, check, chooser, field, fill, h, select, table, whileBusy } from "./dom.js";
import { address, download, get, post, request, token } from "./http.js";
import { badge } from "./labels.js";
import { allSaved } from "./outbox.js";
import { showTerm } from "./review/page.js";
import { refresh, state } from "./state.js";
import { megabytes, number, t } from "./text.js";

const FORMATS = [
  ["XLSX", { format: "xlsx" }],
  ["CSV", { format: "csv" }],
  ["TBX", { format: "tbx" }],
  ["TBX2", { format: "tbx", tbx_version: 2 }],
];

export function termbasePage() {
  const which = select(
    { onchange: enter },
    ["accepted", "with-frequent", "all"].map((name) => [name, t(`which.${name}`)]),
  );
  const rejected = check(t("import.rejected"), {});
  const [preview, outcome] = [h("div.stack"), h("p", { role: "status" })];
  const buttons = FORMATS.map(([name, query]) =>
    button([h("strong", t(`format.${name}`)), h("small", t(`format.${name}.hint`))], ({ currentTarget }) =>
      whileBusy(currentTarget, () => allSaved().then(() => download("/api/export", { ...query, which: which.value }))),
    ),
  );
  const [choose, input] = chooser(t("import.choose"), { name: "list" }, ([file]) =>
    whileBusy(choose, () => bringIn(file)),
  );
  const side = h(
    "div.stack",
    h("div.card.stack", h("h2", t("export.title")), field(t("export.which"), which), h("div.formats", buttons)),
    h(
      "div.card.stack",
      h("h2", t("import.title")),
      h("p.quiet", t("import.hint")),
      rejected,
      h("div", choose, input),
      outcome,
    ),
  );
  const element = h("section.page.stack", h("h1", t("page.termbase")), h("div.columns", preview, side));

  async function bringIn(file) {
    try {
      const limit = (await get("/api/project")).limits.list;
      if (file.size > limit) throw new Error(t("error.large", { name: file.name, limit: megabytes(limit) }));
      const query = { name: file.name, token: token(), rejected: rejected.control.checked };
      const found = await request("PUT", address("/api/import", query), file);
      state.imported = true;
      const undo = button(t("import.undo"), () => whileBusy(undo, () => takeBack(query.token)), ".plain");
      const blank = found.blank > 0 && ` ${t("import.blank", found)}`;
      const unread = found.unread.length > 0 && ` ${t("import.unread", { columns: found.unread.join(", ") })}`;
      fill(outcome, t("import.done", found), blank, unread, " ", undo);
    } catch (error) {
      fill(outcome, h("span.problem", error.message));
    }
    await refresh();
    await enter();
  }

  async function takeBack(token) {
    await post("/api/undo", { token });
    // The list is made anew, without the rows that only the import gave it.
    await post("/api/reload");
    state.imported = true;
    fill(outcome, t("import.undone"));
    await refresh();
    await enter();
  }

  async function enter() {
    await allSaved();
    const { total, rows } = await get("/api/termbase", { which: which.value });
    FORMATS.forEach(
      ([, { format }], at) => (buttons[at].disabled = !total || (format === "tbx" && which.value === "all")),
    );
    if (!total) return fill(preview, h("p.empty", t("termbase.empty")));
    const head = ["field.term", "termbase.label", "field.definition", "list.freq"].map((name) => t(name));
    const cells = rows.map(({ term, label, definition, freq }) => [
      state.review ? button(term, () => showTerm(term), ".plain.words.entry") : h("span.words", term),
      badge(label),
      h("span.definition", definition),
      number(freq),
    ]);
    fill(
      preview,
      h(
        "p.quiet",
        t("count.entries", { n: total }),
        total > rows.length && ` · ${t("termbase.first", { n: rows.length })}`,
      ),
      table(t("page.termbase"), head, cells, (at) => at === 3),
    );
  }

  return { element, enter };
}

// How documents are read, and which phrases are listed.

import { check, field, form, h, select } from "./dom.js";
import { request } from "./http.js";
import { language, languageName, t } from "./text.js";

const LONGEST = 8;

export function settingsForm({ settings, languages, files }, changed) {
  const whole = (name, value, max) => h("input", { type: "number", name, value, min: 1, max, required: true });
  const choice = (name, values) =>
    select(
      { name },
      values.map((value) => [value, t(`${name}.${value}`)]),
      settings[name],
    );
  const named = Object.entries(languages).map(([code, name]) => [code, languageName(code, name)]);
  named.sort((a, b) => a[1].localeCompare(b[1], language));

  async function submit(data) {
    const chosen = Object.fromEntries(data);
    const pattern = chosen.pattern.split("\n").filter((line) => line.trim());
    await request("PUT", "/api/settings", {
      ...chosen,
      pattern,
      n: data.getAll("n"),
      keep_files: data.has("keep_files"),
    });
    await changed();
  }

  const tongues = [["", t("settings.detect")], ...named, ["none", t("lang.none")]];
  return form(
    ".card.stack",
    submit,
    h("h2", t("settings.title")),
    field(t("settings.lang"), select({ name: "lang" }, tongues, settings.lang ?? "")),
    h(
      "div.fields",
      field(t("settings.shortest"), whole("n", settings.n[0], LONGEST)),
      field(t("settings.longest"), whole("n", settings.n[1], LONGEST)),
    ),
    h(
      "div.fields",
      field(t("settings.minFreq"), whole("min_freq", settings.min_freq)),
      field(t("settings.minDocs"), whole("min_docs", settings.min_docs)),
    ),
    field(t("settings.filter"), choice("filter", ["noun-phrase", "no-verbs", "none"])),
    h(
      "details",
      { open: settings.pattern.length > 0 },
      h("summary", t("settings.more")),
      h(
        "div.stack",
        field(t("settings.match"), choice("match", ["lemma", "form", "overlap"])),
        field(
          t("settings.pattern"),
          h("textarea", { name: "pattern", rows: 2 }, settings.pattern.join("\n")),
          t("settings.patternHint"),
        ),
        field(t("settings.column"), h("input", { name: "column", value: settings.column }), t("settings.columnHint")),
        check(t("settings.nested"), { name: "keep_nested", checked: settings.keep_nested }),
        check(t("settings.lineBreaks"), { name: "line_breaks", checked: settings.line_breaks }),
        files.length > 0 &&
          check(t("settings.files", { names: files.join(", ") }), { name: "keep_files", checked: true }),
      ),
    ),
    h("div.summary", h("small", t("settings.safe")), h("button", t("settings.apply"))),
  );
}

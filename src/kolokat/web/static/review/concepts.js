// Concepts: showing their terms, and the dialogs that join, translate and edit them.

import { button, field, fill, h, options, select, table } from "../dom.js";
import { dialog } from "../frame.js";
import { get, post } from "../http.js";
import { has, language, languageName, t } from "../text.js";
import { named } from "./edits.js";

const CHOICES = {
  status: ["preferred", "admitted", "deprecated", "superseded"],
  word_class: ["noun", "verb", "adjective", "adverb", "properNoun", "other"],
  term_type: ["fullForm", "acronym", "abbreviation", "shortForm", "variant", "phrase"],
};
const FORBIDDEN = ["deprecated", "superseded"];
// Fields that only serve to write TBX again.
const HIDDEN_FIELDS = ["termId", "refObject", "transacGrp"];
const SUGGESTIONS = 12;

export const choices = (name, attributes, chosen, none = "–") =>
  select(
    { "aria-label": t(`field.${name}`), ...attributes },
    [["", none], ...CHOICES[name].map((value) => [value, t(`${name}.${value}`)])],
    chosen ?? "",
  );

export const statusBadge = (status) =>
  status && h(FORBIDDEN.includes(status) ? "span.badge.no" : "span.badge", t(`status.${status}`));

/** A term with its language and status. `text` may stand for its own. */
export const termChip = (term, text = term.text) =>
  h(
    "span.chip",
    !term.own && h("small", { title: nameOf(term.lang) }, term.lang),
    h("span.words", { lang: term.lang, "data-forbidden": FORBIDDEN.includes(term.status) }, text),
    statusBadge(term.status),
  );

export function nameOf(tag) {
  if (tag === "und") return t("lang.und");
  try {
    return languageName(tag);
  } catch {
    return tag;
  }
}

/** Options for a language: the `first` ones, and then the common ones by name. */
export function languageOptions(first, common) {
  const rest = common.filter((tag) => !first.includes(tag)).map((tag) => [tag, nameOf(tag)]);
  return [
    ...[...new Set(first)].map((tag) => [tag, nameOf(tag)]),
    ...rest.sort((a, b) => a[1].localeCompare(b[1], language)),
  ];
}

const termInput = (attributes = {}) =>
  h("input.words", { name: "term", required: true, maxlength: 500, autocomplete: "off", ...attributes });

/** Join rows with each other, or one row with a term that the user types. */
export function askSynonym(rows, edits, done) {
  const suggestions = h("datalist", { id: "synonyms" });
  const suggest = async ({ target: { value } }) => {
    const query = { review: edits.list.query.review, search: value, status: "all", size: SUGGESTIONS };
    const found = value.trim() ? await post("/api/rows", query).catch(() => ({ rows: [] })) : { rows: [] };
    if (value !== input.value) return;
    fill(
      suggestions,
      found.rows.filter(({ id }) => id !== rows[0].id).map(({ term }) => h("option", { value: term })),
    );
  };
  const input = termInput({ list: "synonyms", oninput: suggest });
  const relation = select(
    { name: "relation" },
    ["synonym", "acronym"].map((name) => [name, t(`join.${name}`)]),
  );
  const content = h(
    "div.stack",
    h("p.words", rows.map(({ term }) => term).join(" · ")),
    rows.length === 1 && [field(t("join.other"), input, t("join.hint")), suggestions],
    h(
      "div.fields",
      field(t("join.relation"), relation),
      rows.length === 1 && field(t("join.status"), choices("status", { name: "status" })),
    ),
    h("p.quiet", t("join.accepts")),
  );
  dialog(t("join.title"), content, {
    confirm: t("join.confirm"),
    submit: async (data) => {
      const typed = { term: data.get("term") ?? "", status: data.get("status"), acronym: relation.value === "acronym" };
      await edits.change("/api/concepts/join", { rows: rows.map(named), ...typed }, rows[0]);
      done();
    },
  });
  if (rows.length > 1) document.querySelector("dialog[open] .primary").focus();
}

/** `about` is a row, or has the id of a `concept` and a `term`. The dialog opens at once, so no key is lost. */
export function askTranslation(about, edits, done = () => {}) {
  const lang = select({ name: "lang", required: true }, []);
  get("/api/languages").then(({ own, used, all }) => {
    const first = [localStorage.targetLanguage, ...used].filter((tag) => tag && tag !== own && tag !== "und");
    const others = all.filter((tag) => tag !== own);
    fill(lang, options([...(first.length ? [] : [["", ""]]), ...languageOptions(first, others)]));
  });
  const content = h(
    "div.stack",
    h("p.words", about.term),
    field(t("field.term"), termInput()),
    h("div.fields", field(t("field.lang"), lang), field(t("field.status"), choices("status", { name: "status" }))),
  );
  dialog(t("translate.title"), content, {
    confirm: t("add.confirm"),
    submit: async (data) => {
      const target = about.keys ? { row: named(about) } : { concept: about.concept };
      const term = { text: data.get("term"), lang: lang.value, status: data.get("status") };
      await edits.change("/api/concepts/translate", { ...target, ...term }, about);
      localStorage.targetLanguage = lang.value;
      await done();
    },
  });
}

/** All about the concepts with these ids. Each change is saved at once. */
export function showConcepts(ids, about, edits, done = () => {}) {
  const [body, problem] = [h("div.stack"), h("p.problem", { role: "alert" })];
  const undo = button(t("act.undo"), () => (changes--, edits.undo().then(redraw)));
  let changes = 0;

  async function redraw() {
    const found = await Promise.all(ids.map((id) => get("/api/concepts", { id })));
    const controls = () => [...body.querySelectorAll("input, select, button")];
    const focused = controls().indexOf(document.activeElement);
    fill(body, found.flatMap(({ concepts }) => concepts).map(card));
    undo.hidden = !changes;
    controls()[focused]?.focus();
    done();
  }

  async function send(address, { id }, { text, lang }, more) {
    fill(problem);
    try {
      const body = { concept: id, text, lang, ...more };
      if ((await edits.change(`/api/concepts/${address}`, body, about)).change) changes++;
    } catch (error) {
      fill(problem, error.message);
    }
    await redraw();
  }

  function card(concept) {
    const setter = (term, name, seen) => (event) =>
      send("term", concept, term, { values: { [name]: event.target.value }, seen: { [name]: seen ?? null } });
    const rows = concept.terms.map((term) => [
      term.lang ? nameOf(term.lang) : t("concept.own"),
      [textInput(t("field.term"), term.text, setter(term, "term", term.text)), fieldList(term.fields)],
      ...Object.keys(CHOICES).map((name) => choices(name, { onchange: setter(term, name, term[name]) }, term[name])),
      (concept.terms.length > 1 || !term.own) &&
        button(t(term.own ? "concept.part" : "concept.remove"), () => send("part", concept, term), ".plain"),
    ]);
    const head = [...["lang", "term", ...Object.keys(CHOICES)].map((name) => t(`field.${name}`)), ""];
    const subject = textsOf(concept, "subject").join("\n");
    const [first] = concept.terms;
    const translate = () =>
      askTranslation({ concept: concept.id, term: first.text }, edits, () => (changes++, redraw()));
    return h(
      "div.stack.concept",
      table(t("concept.terms"), head, rows),
      h(
        "div.fields",
        field(t("field.subject"), textInput(t("field.subject"), subject, setter(first, "subject", subject))),
        button(t("translate.title"), translate),
      ),
      fieldList(concept.fields.filter(({ kind }) => kind !== "subject")),
    );
  }

  undo.hidden = true;
  dialog(t(ids.length > 1 ? "concept.several" : "concept.title"), h("div.stack", body, problem, h("div", undo)));
  redraw();
}

export const textsOf = ({ fields }, kind) => [
  ...new Set(fields.filter((each) => each.kind === kind).map(({ text }) => text)),
];

/** Enter saves it, and Esc puts its text back. */
function textInput(name, value, onchange) {
  const onkeydown = (event) => {
    if (event.key === "Escape") event.target.value = event.target.defaultValue;
    if (event.key === "Enter") (event.preventDefault(), event.target.blur());
  };
  return h("input.words", { "aria-label": name, value, maxlength: 500, onchange, onkeydown });
}

function fieldList(fields) {
  const line = ({ kind, lang, text, source }) => [
    h("dt", has(`field.${kind}`) ? t(`field.${kind}`) : kind, lang && ` (${lang})`),
    h("dd", text, source && h("small", ` ${source}`)),
  ];
  const shown = fields.filter(({ kind }) => !HIDDEN_FIELDS.includes(kind));
  return shown.length > 0 && h("dl.field-list", shown.map(line));
}

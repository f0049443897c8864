// A row's translations, and its sentences beside theirs.

import { button, h, key } from "../dom.js";
import { decimal, number, t } from "../text.js";

/** The translation that the row's concept has, if any. */
const saved = ({ concepts, target }) =>
  concepts
    .flatMap(({ terms }) => terms)
    .find(({ lang, status }) => lang?.split("-")[0] === target && !["deprecated", "superseded"].includes(status))?.text;

/** That one, or else the one that accepting the row would save. */
export const translationOf = (row) => saved(row) ?? row.choices?.[0]?.translation;

/** The words that are selected in one translated sentence. */
function selectedWords() {
  const selection = getSelection();
  const [from, to] = [selection.anchorNode, selection.focusNode].map((node) =>
    (node instanceof Element ? node : node?.parentElement)?.closest(".pair .target"),
  );
  return from && from === to ? selection.toString().trim() : "";
}

/** Take the selected words, or else the row's next translation. */
export function otherTranslation(row) {
  const text = selectedWords();
  getSelection().removeAllRanges();
  if (text) return { text, selected: true };
  const texts = row.choices.map(({ translation }) => translation);
  return texts.length ? { text: texts[(texts.indexOf(translationOf(row)) + 1) % texts.length] } : null;
}

/** `choose` takes a translation, or nothing for `otherTranslation`. */
export function translationButtons(row, choose) {
  const current = translationOf(row);
  const known = row.choices.some(({ translation }) => translation === current);
  const choice = ({ translation, count, confidence }) =>
    Object.assign(
      button(
        [h("span.words", { lang: row.target }, translation), count > 0 && h("small", number(count))],
        () => choose({ text: translation }),
      ),
      { ariaPressed: translation === current, title: confidence ? t("pairs.confidence", { p: decimal(confidence, 2) }) : "" },
    );
  const other = button([key("O"), t("pairs.other")], () => choose(), ".plain");
  // A press would otherwise clear the selection.
  other.addEventListener("mousedown", (event) => event.preventDefault());
  other.title = t("help.other");
  const all = [...(current && !known ? [{ translation: current }] : []), ...row.choices];
  return [h("div", all.length ? all.map(choice) : h("span.quiet", t("pairs.none"))), other];
}

export const pairLine = (line, lang) =>
  h(
    "div.pair",
    h("p", line.left, h("mark", line.match), line.right),
    h("p.target", { lang }, line.target_left, line.target_match && h("mark", line.target_match), line.target_right),
  );

// What the steps of a study share.

import { button, h } from "../dom.js";
import { download } from "../http.js";
import { has, sentence, t } from "../text.js";

export const step = (place, title, ...content) =>
  h("div.card.stack", h("h2", h("span.step", place), t(title)), content);

export const folded = (title, ...content) => h("details", h("summary", title), h("div.stack", content));
export const labelName = (label) => (has(`task.${label}`) ? t(`task.${label}`) : label);
export const lengthName = (n) => (n === "all" ? t("compare.all") : t("count.words", { n: Number(n) }));
export const notices = (texts) => texts.map((text) => h("p.notice", sentence(text)));

/** A button that downloads the table above it. The page shows only the first rows of a long one. */
export const saving = (text, path, query, { rows = [], total = 0 } = {}) =>
  h(
    "div.summary",
    h("small", total > rows.length && t("study.firstRows", { n: rows.length })),
    button(t(text), () => download(path, query), ".plain"),
  );

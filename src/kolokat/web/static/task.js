// An annotator's page: one item at a time, with no scores and no one else's labels.

import { button, fill, h, isTyping, key } from "./dom.js";
import { frame } from "./frame.js";
import { get } from "./http.js";
import { CLASSES, labelButton, labelOf } from "./labels.js";
import { save } from "./outbox.js";
import { literal, t } from "./text.js";

const LABELS = [...CLASSES, "none"];
const who = h("span.project.task-name");
const page = h("section.page.task");
frame(who, page);

const { name, study, lang, items } = await get(`${location.pathname}/items`);
const [count, bar, card] = [
  h("span"),
  h("progress", { max: items.length, "aria-label": t("study.progress") }),
  h("div.card.item", { tabindex: 0 }),
];
const describe = (label) => h("span", h("strong", t(`task.${label}`)), h("small", t(`about.${label}`)));
const buttons = LABELS.map((label) =>
  labelButton(label, describe(label), () => give(label), label === "none" ? "0" : undefined),
);
const back = button([key("←"), t("task.back")], () => go(at - 1));
const skip = button([t("task.skip"), key("→")], () => go(at + 1));
let unsaved = 0;
// One place past the last item is the closing screen.
let at = nextOpen(0);

function nextOpen(from) {
  const found = items.findIndex((item, place) => place >= from && !item.label);
  return found < 0 ? items.length : found;
}

function go(place) {
  at = Math.max(0, Math.min(place, items.length));
  show();
}

async function give(label) {
  const item = items[at];
  if (!item) return;
  const before = item.label;
  item.label = label;
  unsaved++;
  go(before ? at + 1 : nextOpen(at));
  try {
    await save(`${location.pathname}/labels`, { item: item.id, label });
  } catch (error) {
    item.label = before;
    throw error;
  } finally {
    unsaved--;
    if (at === items.length || item.label !== label) show();
  }
}

/** The sentence with the term marked. Its words may be inflected there, so their endings are left open. */
function marked(sentence, term) {
  const stems = term
    .split(" ")
    .map((word) => `${literal([...word].slice(0, Math.max(3, word.length - 3)).join(""))}[\\p{L}'’.-]*?`);
  const parts = sentence.split(new RegExp(`(?<!\\p{L})(${stems.join("\\s+")})(?!\\p{L})`, "iu"));
  return parts.map((part, place) => (place % 2 ? h("mark", part) : part));
}

function show() {
  const [item, left] = [items[at], items.filter((each) => !each.label).length];
  card.scrollTop = 0;
  bar.value = items.length - left;
  fill(count, t("task.progress", { done: items.length - left, total: items.length }));
  for (const each of buttons) Object.assign(each, { disabled: !item, ariaPressed: each.dataset.label === item?.label });
  [back.disabled, skip.disabled] = [at === 0, !item];
  if (item) {
    const examples = item.examples.map((sentence) => h("li", marked(sentence, item.term)));
    fill(
      card,
      h("small", t("task.item", { n: at + 1 })),
      h("h1.words", { lang }, item.term),
      h("ul.words", { lang }, examples),
    );
  } else if (left) {
    fill(
      card,
      h("h1", t("task.left", { n: left })),
      h(
        "div",
        button(t("task.return"), () => go(nextOpen(0)), ".primary"),
      ),
    );
  } else {
    fill(card, h("h1", t(unsaved ? "saving.saving" : "task.done")), !unsaved && h("p", t("task.thanks")));
  }
}

addEventListener("keydown", (event) => {
  if (isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) return;
  const [label, step] = [labelOf(event.key), { ArrowLeft: -1, Backspace: -1, u: -1, ArrowRight: 1 }[event.key]];
  if (step) go(at + step);
  else if (LABELS.includes(label) && !event.repeat) give(label);
  else return;
  event.preventDefault();
});

card.ariaLive = "polite";
document.title = `${study} · Kolokat`;
fill(who, `${study} · ${name}`);
fill(
  page,
  h("div.progress", count, bar),
  card,
  h("div.choices", { role: "group", "aria-label": t("task.question") }, buttons),
  h("div.summary", back, skip),
);
show();

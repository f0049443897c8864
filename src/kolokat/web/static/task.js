// An annotator's page: one item at a time, with no scores and no one else's labels.

import { button, fill, h, isTyping, key } from "./dom.js";
import { frame } from "./frame.js";
import { get } from "./http.js";
import { CLASSES, labelButton, labelOf } from "./labels.js";
import { save } from "./outbox.js";
import { Unsent } from "./study/unsent.js";
import { literal, t } from "./text.js";

const LABELS = [...CLASSES, "none"];
// Nobody reads an item this fast, so a tap so soon after the last is the second half of a double tap.
const DOUBLE_TAP_MS = 450;
const WATCH_MS = 5000;
const who = h("span.project.task-name");
const page = h("section.page.task");
frame(who, page);

let withdrawn = false;
const { name, study, project, lang, items } = await get(`${location.pathname}/items`).catch((error) => {
  fill(page, h("p.empty", error.message));
  noteWithdrawal(error);
  return new Promise(() => {});
});
const unsent = new Unsent(JSON.stringify([project, study, name]));
const [count, bar, card] = [
  h("span"),
  h("progress", { max: items.length, "aria-label": t("study.progress") }),
  h("div.card.item", { tabindex: 0 }),
];
const describe = (label) => h("span", h("strong", t(`task.${label}`)), h("small", t(`about.${label}`)));
const buttons = LABELS.map((label) =>
  labelButton(label, describe(label), (event) => tap(label, event), label === "none" ? "0" : undefined),
);
const back = button([key("←"), t("task.back")], () => go(at - 1));
const skip = button([t("task.skip"), key("→")], () => go(at + 1));
let unsaved = 0;
let tapped = -Infinity;
for (const [item, label] of unsent.take(items)) send(item, label);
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

/** Tells whether an error means that the link opens nothing, and if so says that in place of the task. */
function noteWithdrawal(error) {
  if (error.status !== 403) return false;
  fill(page, h("div.card.stack", { role: "alert" }, h("h1", t("task.closed")), h("p", t("task.closedHint"))));
  return (withdrawn = true);
}

function tap(label, { timeStamp, currentTarget, detail }) {
  // A button that kept the focus would look chosen for the next item.
  if (detail) currentTarget.blur();
  if (timeStamp - tapped < DOUBLE_TAP_MS) return;
  tapped = timeStamp;
  give(label);
}

function give(label) {
  const item = items[at];
  if (!item) return;
  const before = item.label;
  send(item, label);
  go(before ? at + 1 : nextOpen(at));
}

async function send(item, label) {
  const before = item.label;
  Object.assign(item, { label, earlier: [...(item.earlier ?? []), before] });
  unsaved++;
  const forget = unsent.keep(item);
  try {
    await save(`${location.pathname}/labels`, { item: item.id, label }, [403]);
    if (item.label === label) forget();
  } catch (error) {
    if (noteWithdrawal(error)) return;
    forget();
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
    fill(card, h("h1", t(unsaved ? "saving.saving" : "task.done")), h("p", t(unsaved ? "task.unsent" : "task.thanks")));
  }
}

addEventListener("keydown", (event) => {
  if (withdrawn || isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) return;
  const [label, step] = [labelOf(event.key), { ArrowLeft: -1, Backspace: -1, u: -1, ArrowRight: 1 }[event.key]];
  if (step) go(at + step);
  else if (LABELS.includes(label) && !event.repeat) give(label);
  else return;
  event.preventDefault();
});

setInterval(() => withdrawn || document.hidden || get(`${location.pathname}/status`).catch(noteWithdrawal), WATCH_MS);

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

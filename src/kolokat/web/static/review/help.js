// The keys, the classes and the tags, explained.

import { h } from "../dom.js";
import { dialog } from "../frame.js";
import { CLASSES, keyOf } from "../labels.js";
import { t } from "../text.js";

const KEYS = {
  move: ["↑", "↓"],
  decide: ["A", "R"],
  clear: ["⌫"],
  undo: ["U"],
  mark: ["␣"],
  range: ["⇧ ↓"],
  all: ["Ctrl A"],
  write: ["E", "D", "N", "X"],
  leave: ["↵"],
  cancel: ["Esc"],
  concept: ["S", "T", "I"],
  other: ["O"],
  status: ["P", "F"],
  evidence: ["C"],
  search: ["/"],
  add: ["+"],
  learn: ["L"],
};

export function showHelp() {
  const line = (keys, ...text) => [
    h(
      "dt",
      keys.map((name) => h("kbd", name)),
    ),
    h("dd", text),
  ];
  const keys = Object.entries(KEYS).map(([name, each]) => line(each, t(`help.${name}`)));
  const classes = CLASSES.map((name) => line([keyOf(name)], h("b", t(`label.${name}`)), `: ${t(`about.${name}`)}`));
  const notes = ["help.frequent", "help.learning", "help.tags"].map((name) => h("p.quiet", t(name)));
  const content = h("div.help", { tabindex: 0 }, h("dl", keys), h("div.stack", h("dl", classes), notes));
  dialog(t("help.title"), content);
}

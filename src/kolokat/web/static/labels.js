// The labels, and the keys that give them.

import { h, key } from "./dom.js";
import { t } from "./text.js";

export const CLASSES = ["idiom", "name", "term", "phrase", "frequent"];
const KEYS = { yes: "A", none: "R", ...Object.fromEntries(CLASSES.map((name, at) => [name, `${at + 1}`])) };

export const keyOf = (label) => KEYS[label];
export const isAccepted = (label) => !["none", "frequent", null].includes(label);

/** The label that a key gives, if any. 0 rejects too, for those who keep to the digits. */
export const labelOf = (pressed) =>
  pressed === "0" ? "none" : Object.keys(KEYS).find((label) => KEYS[label] === pressed.toUpperCase());

export const badge = (label, text = t(`label.${label}`)) =>
  label && h(isAccepted(label) ? "span.badge.yes" : "span.badge.no", text);

export function labelButton(label, text, onclick, shortcut = keyOf(label)) {
  const attributes = { type: "button", onclick, "data-label": label, "aria-keyshortcuts": shortcut };
  return h(`button.label.${isAccepted(label) ? "yes" : "no"}`, attributes, key(shortcut), text);
}

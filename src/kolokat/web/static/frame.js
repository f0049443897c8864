// What surrounds every page: the bar at the top, messages and dialogs.

import { button, fill, form, h, select } from "./dom.js";
import { Refusal } from "./http.js";
import { language, t } from "./text.js";

const saving = h("span.saving");
const unsaved = h("div.message.bad", { role: "alert", hidden: true });
const messages = h("div.messages", unsaved);
const announced = h("div.unseen", { role: "status" });

document.documentElement.dataset.theme = localStorage.theme ?? "auto";

export function frame(middle, ...pages) {
  const languages = select(
    {
      "aria-label": t("frame.language"),
      onchange: ({ target }) => ((localStorage.language = target.value), location.reload()),
    },
    [
      ["en", "English"],
      ["hr", "Hrvatski"],
    ],
    language,
  );
  const themes = select(
    {
      "aria-label": t("frame.theme"),
      onchange: ({ target }) => (document.documentElement.dataset.theme = localStorage.theme = target.value),
    },
    ["auto", "light", "dark"].map((name) => [name, t(`theme.${name}`)]),
    document.documentElement.dataset.theme,
  );
  const brand = h("span.brand", h("img", { src: "/static/icon.svg", alt: "" }), h("span", "Kolokat"));
  fill(document.body, h("header.top", brand, middle, saving, languages, themes), h("main", pages), messages, announced);
}

export function showSaving(waiting, failure, refused) {
  const state = failure || (refused && !waiting) ? "failed" : waiting ? "saving" : "saved";
  saving.dataset.state = state;
  fill(saving, t(`saving.${state}`));
  unsaved.hidden = !failure;
  const text = failure ? `${t("saving.waiting", { n: waiting })} ${failure.message}` : "";
  if (unsaved.textContent !== text) fill(unsaved, text);
}

/** A message that stays until one of its `actions`, which are [text, function], is chosen. Gives its element. */
export function tell(text, { bad = false, actions = [[t("close")]] } = {}) {
  for (const earlier of messages.querySelectorAll(".message > p")) {
    if (earlier.textContent === text) earlier.parentNode.remove();
  }
  const buttons = actions.map(([name, act]) => button(name, () => (message.remove(), act?.())));
  const message = h(bad ? "div.message.bad" : "div.message", { role: "alert" }, h("p", text), buttons);
  return messages.appendChild(message);
}

/** For screen readers. */
export const announce = (text) => fill(announced, text);

addEventListener("warning", ({ detail }) => tell(detail));
addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof Refusal)) return;
  event.preventDefault();
  tell(event.reason.message, { bad: true });
});

/** With `confirm`, it is a form that stays open, with the cause, if `submit` is refused. */
export function dialog(title, content, { confirm, submit } = {}) {
  const problem = h("p.problem", { role: "alert" });
  const submitted = async (data) => {
    try {
      await submit(data);
      element.close();
    } catch (error) {
      fill(problem, error.message);
    }
  };
  const close = button(t(confirm ? "cancel" : "close"), () => element.close());
  const actions = h("div.actions", close, confirm && h("button.primary", confirm));
  const element = h("dialog", { "aria-label": title }, form("", submitted, h("h2", title), content, problem, actions));
  element.addEventListener("close", () => element.remove());
  document.body.appendChild(element).showModal();
}

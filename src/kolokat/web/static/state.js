// The project's state, asked for again and again, so that a page follows the reading and other tabs.

import { get } from "./http.js";
import { fill, h } from "./dom.js";
import { has, t } from "./text.js";

const BUSY_MS = 300;
const IDLE_MS = 2000;

// Beside what the workbench says: whether it is `unreachable`, and whether a list was `imported` since the review began.
export const state = { loading: {} };
const watchers = [];
let timer;
let asked = 0;

export const watch = (watcher) => watchers.push(watcher);

export async function refresh() {
  clearTimeout(timer);
  const turn = ++asked;
  const found = await get("/api/state").catch((error) => ({ unreachable: error }));
  if (turn !== asked) return;
  Object.assign(state, { unreachable: null }, found);
  timer = setTimeout(refresh, state.loading.busy && !state.unreachable ? BUSY_MS : IDLE_MS);
  for (const watcher of watchers) watcher();
}

/** Shows in `element` how far the pass over the corpus is that `answer` waits for. */
export async function withProgress(element, answer) {
  fill(element, progress({ stage: "" }));
  const timer = setInterval(async () => {
    await refresh();
    if (element.firstChild?.matches(".progress")) fill(element, progress(state.loading));
  }, 2 * BUSY_MS);
  return answer.finally(() => (clearInterval(timer), fill(element)));
}

/** How far some work in the background is. */
export function progress({ stage, done, total }) {
  const name = `stage.${stage.split(" ")[0]}`;
  const text = t(has(name) ? name : "stage.other");
  return h(
    "div.progress",
    h("span", text),
    h("progress", { "aria-label": text, ...(total > 1 && { value: done, max: total }) }),
  );
}

// Changes on their way to the disk. They go in order, and each is sent again until the workbench answers.

import { showSaving } from "./frame.js";
import { request } from "./http.js";

const RETRY_MS = 1500;
const PATIENCE_MS = 20_000;

let waiting = 0;
let last = Promise.resolve();
let failure = null;
let refused = false;
let drafting = false;

const show = () => showSaving(waiting + drafting, failure, refused);

/** Text that is being typed is not saved yet. */
export function setDrafting(now) {
  if (now === drafting) return;
  drafting = now;
  show();
}

/** Gives the answer once the change is on disk, or throws if it was refused. `final` lists further statuses that refuse it. */
export function save(address, body, final = []) {
  if (!waiting++) refused = false;
  show();
  const saved = last.then(() => deliver(address, body, final));
  last = saved.catch(() => (refused = true)).then(() => (waiting--, show()));
  return saved;
}

async function deliver(address, body, final) {
  for (;;) {
    try {
      const answer = await request("POST", address, body, AbortSignal.timeout(PATIENCE_MS));
      failure = null;
      return answer;
    } catch (error) {
      failure = [0, 403, 502, 503, 504].includes(error.status) && !final.includes(error.status) ? error : null;
      if (!failure) throw error;
      show();
      await new Promise((resume) => setTimeout(resume, RETRY_MS));
    }
  }
}

export const allSaved = () => last;

addEventListener("beforeunload", (event) => {
  // Leaving a field saves it.
  document.activeElement?.blur();
  if (waiting) event.preventDefault();
});

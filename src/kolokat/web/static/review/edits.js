// Changing rows, and taking changes back. A row shows a change at once, and as saved only when it is on disk.

import { announce, tell } from "../frame.js";
import { token } from "../http.js";
import { save } from "../outbox.js";
import { t } from "../text.js";

/** What names a row in a request. */
export const named = ({ term, keys, freq }) => ({ term, keys, freq });

export class Edits {
  // For each change: its token, the row that it was about, and any `rows` with their values `before`.
  #done = [];

  /** `changed` is called when rows have changed, with the workbench's answer if there is one. */
  constructor(list, changed) {
    Object.assign(this, { list, changed });
  }

  get canUndo() {
    return this.#done.length > 0;
  }

  #isShown(review) {
    return review != null && review === this.list.query?.review;
  }

  /** Give rows new values. `seen` holds what the user saw in a field, so that another tab's text is not lost. */
  async set(rows, values, seen = {}, source = null) {
    const before = rows.map((row) => Object.fromEntries(Object.keys(values).map((name) => [name, row[name]])));
    const step = { token: token(), review: this.list.query.review, ...named(rows[0]), rows, before };
    const edits = rows.map((row) => ({ ...named(row), values, seen, source }));
    this.#done.push(step);
    try {
      await this.#send(
        "/api/edits",
        { token: step.token, edits },
        rows,
        rows.map(() => values),
      );
    } catch (error) {
      this.#done = this.#done.filter((each) => each !== step);
      const [[name, text]] = Object.entries(values);
      const cause =
        error.status === 409 ? t("edit.conflict", { term: rows[0].term }) : `${t("saving.failed")}: ${error.message}`;
      const mine =
        error.status === 409 ? [[t("edit.mine"), () => this.set(rows, values)], [t("edit.theirs")]] : undefined;
      tell(name === "label" ? cause : `${cause}\n${t("edit.text", { text: text ?? "" })}`, {
        bad: true,
        actions: mine,
      });
    }
  }

  /** Make a change whose outcome only the workbench knows. It is `about` a row, or has at least a `term`. */
  async change(address, body, about) {
    const step = { token: token(), keys: about.keys ?? [], term: about.term, rows: [] };
    const answer = await this.#send(address, { token: step.token, ...body });
    // Adding what was there already leaves nothing to undo.
    if (answer.change) this.#done.push(step);
    this.changed();
    return answer;
  }

  async add(term) {
    const answer = await this.change("/api/terms", { term }, { term });
    if (!answer.rows.length) return;
    if (answer.change) Object.assign(this.#done.at(-1), named(answer.rows[0]));
    if (this.#isShown(answer.review)) this.list.visit(answer.rows[0]);
  }

  /** What is undone is always seen: its row comes under the cursor, or else a message names it. */
  async undo() {
    const step = this.#done.pop();
    if (!step) return;
    const known = this.#isShown(step.review) && !step.rows[0].saved.gone;
    const rows = known ? [this.list.visit(step.rows[0].saved), ...step.rows.slice(1)] : [];
    announce(t("edit.undone"));
    try {
      const answer = await this.#send("/api/undo", { token: step.token }, rows, step.before);
      if (known) return;
      const isIt = (row) => !row.gone && row.keys.some((key) => step.keys.includes(key));
      const row = this.#isShown(answer.review) && answer.rows.find(isIt);
      if (row) this.list.visit(row);
      if (!row || step.rows.length > 1) tell(t("edit.undoneAbout", { term: step.term, n: step.rows.length || 1 }));
    } catch (error) {
      tell(error.status === 409 ? t("edit.noUndo") : error.message, { bad: true });
    }
  }

  async #send(address, body, rows = [], values = []) {
    rows.forEach((row, at) =>
      this.list.draw(Object.assign(row, values[at], { pending: row.pending + 1, conflict: false })),
    );
    this.changed();
    let answer;
    try {
      answer = await save(address, body);
      // Row numbers of a newer list say nothing about these rows, but their values are saved all the same.
      if (!this.#isShown(answer.review)) rows.forEach((row, at) => Object.assign(row.saved, values[at]));
      return answer;
    } finally {
      for (const row of rows) row.pending--;
      if (this.#isShown(answer?.review)) {
        // A term that was added and then corrected moves to the row of its new spelling.
        const moved = rows[0] === this.list.current && answer.rows.some(({ id, gone }) => gone && id === rows[0].id);
        const left = moved ? answer.rows.filter(({ gone }) => !gone) : [];
        const successor = left.find(({ term }) => term === rows[0].term) ?? left[0];
        if (successor) this.list.visit(successor);
        this.list.update(answer.rows);
      }
      rows.forEach((row) => this.list.settle(row));
      this.changed(answer);
    }
  }
}

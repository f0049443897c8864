// Changing rows, and taking changes back. A row shows a change at once, and as saved only when it is on disk.

import { announce, tell } from "../frame.js";
import { token } from "../http.js";
import { save } from "../outbox.js";
import { t } from "../text.js";

export class Edits {
  #done = [];

  /** `changed` is called when rows have changed, with the workbench's answer if there is one. */
  constructor(list, changed) {
    Object.assign(this, { list, changed });
  }

  get canUndo() {
    return this.#done.length > 0;
  }

  /** Give rows new values. `seen` holds what the user saw in a field, so that another tab's text is not lost. */
  async set(rows, values, seen = {}) {
    const before = rows.map((row) => Object.fromEntries(Object.keys(values).map((name) => [name, row[name]])));
    const step = { token: token(), review: this.list.query.review, rows, before };
    const edits = rows.map(({ term, keys, freq }) => ({ term, keys, freq, values, seen }));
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

  async add(term) {
    const step = { token: token(), rows: [], before: [] };
    const answer = await save("/api/terms", { token: step.token, term });
    this.#done.push(step);
    if (answer.review === this.list.query.review) {
      this.list.update(answer.rows);
      answer.rows.forEach((data) => this.list.visit(data));
    }
    this.changed();
  }

  async undo() {
    const step = this.#done.pop();
    if (!step) return;
    // The list may have been searched since, and then the row is brought back to be seen.
    const known = step.review === this.list.query.review && step.rows.length > 0;
    const first = known && this.list.visit(step.rows[0].saved);
    const rows = known ? [first, ...step.rows.slice(1)] : [];
    announce(t("edit.undone"));
    await this.#send("/api/undo", { token: step.token }, rows, step.before).catch((error) => {
      tell(error.status === 409 ? t("edit.noUndo") : error.message, { bad: true });
    });
  }

  async #send(address, body, rows, values) {
    rows.forEach((row, at) =>
      this.list.draw(Object.assign(row, values[at], { pending: row.pending + 1, conflict: false })),
    );
    this.changed();
    let answer;
    try {
      answer = await save(address, body);
      // Row numbers of a newer list say nothing about these rows, but their values are saved all the same.
      if (answer.review !== this.list.query.review) rows.forEach((row, at) => Object.assign(row.saved, values[at]));
    } finally {
      for (const row of rows) row.pending--;
      if (answer?.review === this.list.query.review) this.list.update(answer.rows);
      rows.forEach((row) => this.list.settle(row));
      this.changed(answer);
    }
  }
}

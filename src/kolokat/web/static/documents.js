// Adding documents, and watching them being read.

import { button, chooser, fill, h, table } from "./dom.js";
import { dialog } from "./frame.js";
import { address, get, post, request } from "./http.js";
import { settingsForm } from "./settings.js";
import { progress, refresh, state, watch } from "./state.js";
import { languageName, megabytes, t } from "./text.js";

const MOST_LISTED = 300;
// What programs keep for themselves in a folder.
const HIDDEN = /^(\.|~\$|Thumbs\.db$|desktop\.ini$|__MACOSX$)/;

export function documentsPage() {
  const [status, problems, listing, settings, limit] = [
    h("div", { role: "status" }),
    h("div"),
    h("div"),
    h("div"),
    h("small"),
  ];
  const drop = h(
    "div.drop",
    h("strong", t("documents.drop")),
    h(
      "div.actions",
      chooser(t("documents.choose"), { multiple: true, name: "documents" }, add, ".primary"),
      chooser(t("documents.folder"), { webkitdirectory: true }, add),
    ),
    limit,
  );
  const main = h("div.stack", drop, status, problems, listing);
  const element = h("section.page.stack", h("h1", t("page.documents")), h("div.columns", main, settings));
  let project, sending, shownStatus;
  let refused = [];
  let uploads = Promise.resolve();

  function add(files) {
    uploads = uploads.then(() => upload(files.filter((file) => !HIDDEN.test(file.name)))).catch(showFailure);
  }

  async function upload(files) {
    refused = [];
    for (const [done, file] of files.entries()) {
      sending = { stage: "Uploading", done, total: files.length };
      showStatus();
      if (file.size > project.limits.document) {
        refused.push(t("error.large", { name: file.name, limit: megabytes(project.limits.document) }));
        continue;
      }
      await request("PUT", address("/api/documents", { name: file.name }), file).catch((error) => {
        refused.push(error.message.includes(file.name) ? error.message : `${file.name}: ${error.message}`);
      });
    }
    await post("/api/reload");
    sending = null;
    await changed();
  }

  function showFailure(error) {
    sending = null;
    refused.push(error.message);
    showStatus();
    showProblems();
  }

  async function changed() {
    await refresh();
    await load();
  }

  async function load() {
    project = await get("/api/project");
    fill(limit, t("documents.formats", { limit: megabytes(project.limits.document) }));
    showProblems();
    const rows = project.documents.slice(0, MOST_LISTED).map(documentRow);
    const more = project.documents.length - rows.length;
    fill(
      listing,
      rows.length > 0 &&
        table(
          t("page.documents"),
          [t("documents.name"), t("documents.size"), h("span.unseen", t("documents.remove"))],
          rows,
          (at) => at > 0,
        ),
      more > 0 && h("p.quiet", t("documents.more", { n: more })),
    );
  }

  function showProblems() {
    const missing = project.documents
      .filter((each) => each.missing)
      .map(({ name }) => t("documents.missing", { name }));
    const all = [...missing, ...refused, ...project.notes];
    fill(
      problems,
      all.length > 0 &&
        h(
          "div.notice",
          h("h2", t("documents.problems")),
          h(
            "ul",
            all.map((text) => h("li", text)),
          ),
        ),
    );
  }

  function documentRow({ id, name, size, uploaded }) {
    const submit = () => request("DELETE", `/api/documents/${id}`).then(changed);
    const ask = () =>
      dialog(
        t("documents.removing", { name }),
        h("p", t(uploaded ? "documents.removeCopy" : "documents.removeSource")),
        {
          confirm: t("documents.remove"),
          submit,
        },
      );
    const remove = button(t("documents.remove"), ask, ".plain");
    remove.ariaLabel = `${t("documents.remove")}: ${name}`;
    return [
      [name, !uploaded && h("small", ` · ${t("documents.inPlace")}`)],
      size === null ? "" : megabytes(size),
      remove,
    ];
  }

  function showStatus() {
    const now = JSON.stringify([sending, state.loading, state.review]);
    if (now === shownStatus) return;
    shownStatus = now;
    if (sending || state.loading.busy) return fill(status, h("div.card", progress(sending ?? state.loading)));
    fill(
      status,
      state.loading.error && h("p.notice", `${t("documents.failed")} ${state.loading.error}`),
      state.review && summary(),
    );
  }

  function summary() {
    const rows = Object.values(state.counts).reduce((sum, count) => sum + count);
    const facts = [
      t("count.documents", { n: state.documents }),
      t("count.words", { n: state.words }),
      languageName(state.lang),
    ];
    return h(
      "div.card.summary",
      h(
        "div",
        h("strong", t("count.candidates", { n: rows })),
        h("p.quiet", rows ? facts.join(" · ") : t(state.words ? "review.none" : "review.noText")),
      ),
      rows > 0 && h("a.button.primary", { href: "#review" }, t("documents.start")),
    );
  }

  let wasBusy = false;
  watch(() => {
    showStatus();
    if (wasBusy && !state.loading.busy) load();
    wasBusy = state.loading.busy;
  });

  // A file that misses the target must not replace the page.
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    event.dataTransfer.dropEffect = element.hidden ? "none" : "copy";
    drop.classList.add("over");
  });
  addEventListener("dragleave", () => drop.classList.remove("over"));
  addEventListener("drop", async (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    drop.classList.remove("over");
    if (element.hidden) return;
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const found = items.map((item) => (item.webkitGetAsEntry() ? filesIn(item.webkitGetAsEntry()) : item.getAsFile()));
    add((await Promise.all(found)).flat());
  });

  async function enter() {
    await load();
    fill(settings, settingsForm(project, changed));
  }

  return { element, enter };
}

async function filesIn(entry) {
  if (HIDDEN.test(entry.name)) return [];
  if (entry.isFile) return [await new Promise((resolve, reject) => entry.file(resolve, reject))];
  const [reader, files] = [entry.createReader(), []];
  for (;;) {
    const entries = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!entries.length) return files;
    files.push(...(await Promise.all(entries.map(filesIn))).flat());
  }
}

// Files and folders that are dropped on the window.

/** Whether a name is one that programs keep for themselves in a folder. */
export const isHidden = (name) => /^(\.|~\$|Thumbs\.db$|desktop\.ini$|__MACOSX$)/.test(name);

/** A file that misses the `target` is taken too, and never replaces the page. */
export function acceptDrops(target, isOpen, take) {
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    event.dataTransfer.dropEffect = isOpen() ? "copy" : "none";
    target.classList.add("over");
  });
  addEventListener("dragleave", () => target.classList.remove("over"));
  addEventListener("drop", async (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    target.classList.remove("over");
    if (!isOpen()) return;
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const found = items.map((item) => (item.webkitGetAsEntry() ? filesIn(item.webkitGetAsEntry()) : item.getAsFile()));
    take((await Promise.all(found)).flat());
  });
}

async function filesIn(entry) {
  if (isHidden(entry.name)) return [];
  if (entry.isFile) return [await new Promise((resolve, reject) => entry.file(resolve, reject))];
  const [reader, files] = [entry.createReader(), []];
  for (;;) {
    const entries = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!entries.length) return files;
    files.push(...(await Promise.all(entries.map(filesIn))).flat());
  }
}

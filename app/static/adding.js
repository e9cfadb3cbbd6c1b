// Files and folders, whether they are chosen or dropped anywhere on the page.

import { byId } from "/viewer/dom.js";
import { upload } from "./requests.js";

const isHidden = (path) => /(^|\/)(\.|__MACOSX)/.test(path);

// A folder's reader gives its entries a batch at a time.
async function filesIn(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((done, fail) => entry.file(done, fail))]];
  const [reader, files] = [entry.createReader(), []];
  for (;;) {
    const batch = await new Promise((done, fail) => reader.readEntries(done, fail));
    if (batch.length === 0) return files;
    for (const child of batch) if (!isHidden(child.name)) files.push(...(await filesIn(child)));
  }
}

export function acceptFiles(afterEach, pasteText) {
  const send = (files) => upload("/imports/file", files, Number(byId("adding").dataset.largest), { rules: byId("rules").value, afterEach });

  byId("files").onchange = byId("folder").onchange = ({ target }) => {
    const files = [...target.files].filter((file) => !isHidden(file.webkitRelativePath.replace(/^[^/]*/, "")));
    send(files.map((file) => [file.webkitRelativePath || file.name, file]));
    target.value = "";
  };

  const light = (on) => document.body.classList.toggle("dragging", on);
  document.ondragover = (event) => {
    event.preventDefault();
    light(true);
  };
  document.ondragleave = ({ relatedTarget }) => relatedTarget || light(false);
  document.ondrop = async (event) => {
    event.preventDefault();
    light(false);
    const items = [...event.dataTransfer.items].filter(({ kind }) => kind === "file");
    if (items.length === 0) return pasteText(event.dataTransfer.getData("text/plain"));
    // The items are emptied at the first `await`.
    const dropped = items.map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
    const files = await Promise.all(dropped.map(([entry, file]) => (entry?.isDirectory ? filesIn(entry) : [[file.name, file]])));
    send(files.flat());
  };
}

// Talking to the app's server.

import { byId, html, span } from "/viewer/dom.js";
import { _, ngettext } from "/viewer/words.js";

export const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));

// Throws an error whose message is for the player.
export async function request(address, options) {
  const response = await fetch(address, options).catch(() => {
    throw new Error(_("The app does not answer. Is it still running?"));
  });
  // A form's reply leads on to a page, which a script has no use for.
  if (response.ok || response.type === "opaqueredirect") return response;
  const { error } = await response.json().catch(() => ({}));
  throw new Error(error ?? response.statusText);
}

export const post = (address, fields) => request(address, { method: "POST", body: new URLSearchParams(fields), redirect: "manual" });

export const failure = (...children) => html("p", { class: "notice bad", role: "alert" }, children);

let uploads = Promise.resolve();

// Sends [name, File] pairs in turn, and tells how it goes in #uploads. Gives whether all arrived.
export function upload(address, files, largest, { rules = "", afterEach } = {}) {
  async function sendAll() {
    const failures = [];
    for (const [at, [name, file]] of files.entries()) {
      const left = ngettext("{count} file left to send", "{count} files left to send", files.length - at);
      byId("uploads").replaceChildren(...failures, html("p", { class: "panel row" }, span("spinner"), left));
      try {
        if (file.size > largest) throw new Error(_("It is larger than {size} MB, the most that can be added.", { size: largest / 1e6 }));
        await request(`${address}?${new URLSearchParams({ name, rules })}`, { method: "POST", body: file });
        afterEach?.();
      } catch (error) {
        failures.push(failure(html("bdi", {}, name), ": ", error.message));
      }
    }
    byId("uploads").replaceChildren(...failures);
    return failures.length === 0;
  }
  return (uploads = uploads.then(sendAll));
}

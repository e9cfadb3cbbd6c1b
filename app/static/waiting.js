// Asks for the same address until the answer is no longer this page.

import { fill } from "/viewer/dom.js";
import { pause } from "./requests.js";

for (;;) {
  await pause(200);
  const response = await fetch(location.href, { headers: { Accept: "text/html" } }).catch(() => null);
  if (!response) continue;
  const waiting = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("waiting");
  if (!waiting) break;
  fill("waiting", [...waiting.childNodes]);
}
location.reload();

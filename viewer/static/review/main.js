// Starts the page, on the review that it holds or else on its server's live games.

import { byId, fill } from "../dom.js";
import { handName } from "../terms.js";
import { _, language, languageSwitch } from "../words.js";
import { listen } from "./controls.js";
import { followLive } from "./live.js";
import { unpack } from "./packing.js";
import { load, show } from "./screen.js";
import { linkedView, settings } from "./view.js";

document.body.prepend(byId(`body-${language}`).content);
byId("language-switch").append(languageSwitch());
listen();

const link = new URLSearchParams(location.hash.slice(1));
if (byId("review").textContent) {
  const review = await unpack(byId("review").textContent);
  load(review);
  const unfinished = review.hands.filter((hand) => hand.unfinished).map(({ steps }) => handName(steps[0].event));
  fill("notice", unfinished.length > 0 && _("The log stops in the middle of {hand}.", { hand: unfinished.join(_(", ")) }));
  // The page's own links name a step, and say whether practice is on.
  if (settings.practice && !link.has("step")) link.set("practice", "");
  show(linkedView(link));
} else {
  followLive(link);
}

// The buttons and keys that move through a game.

import { byId } from "../dom.js";
import { go, jump, show } from "./screen.js";
import { lastPlace, linkedView, listed, placeKey, stepsOf, view } from "./view.js";

function goThroughList(direction) {
  const list = listed();
  const at = list.findIndex((each) => placeKey(each) === view.visited);
  const { hand, step } = list.at(at < 0 ? Math.min(direction, 0) : (at + direction) % list.length) ?? view;
  jump({ hand, step });
  const [entry, panels] = [document.querySelector("#mistakes .current"), byId("panels")];
  if (panels.scrollHeight > panels.clientHeight) entry?.scrollIntoView({ block: "nearest" });
}

// To the nearest step in a direction that passes the test, across hands too.
function seek(direction, test) {
  const all = view.review.hands.flatMap(({ steps }, hand) => steps.map((each, step) => ({ hand, step })));
  const here = all.findIndex(({ hand, step }) => hand === view.hand && step === view.step);
  const ahead = direction > 0 ? all.slice(here + 1) : all.slice(0, here).reverse();
  const found = ahead.find(({ hand, step }) => test(stepsOf(hand)[step], step === stepsOf(hand).length - 1));
  if (found) go(found);
}

const isTurn = ({ event, readings }, isLast) =>
  isLast || readings[view.seat]?.decision || (event.type === "tsumo" && event.actor === view.seat);

const BUTTONS = {
  "previous-hand": () => jump({ hand: view.hand - 1, step: 0 }),
  "previous-turn": () => seek(-1, isTurn),
  "previous-step": () => seek(-1, () => true),
  "next-step": () => seek(1, () => true),
  "next-turn": () => seek(1, isTurn),
  "next-hand": () => jump(view.review.hands[view.hand + 1] ? { hand: view.hand + 1, step: 0 } : lastPlace(view.review)),
  "previous-listed": () => goThroughList(-1),
  "next-listed": () => goThroughList(1),
  "to-list": () => (document.querySelector("#mistakes .current") ?? byId("mistakes")).scrollIntoView({ block: "center" }),
};
const KEYS = {
  PageUp: BUTTONS["previous-hand"],
  ArrowUp: BUTTONS["previous-turn"],
  ArrowLeft: BUTTONS["previous-step"],
  ArrowRight: BUTTONS["next-step"],
  ArrowDown: BUTTONS["next-turn"],
  PageDown: BUTTONS["next-hand"],
  Home: () => go({ step: 0 }),
  End: () => go({ step: Infinity }),
  p: BUTTONS["previous-listed"],
  n: BUTTONS["next-listed"],
  r: () => view.game || show({ reveal: !view.reveal }),
  q: () => view.game || show({ practice: !view.practice }),
  ...Object.fromEntries([0, 1, 2, 3].map((seat) => [seat + 1, () => view.game || jump({ seat })])),
};

function onKey(event) {
  const action = KEYS[event.key.length === 1 ? event.key.toLowerCase() : event.key];
  if (!action || !view.review || event.ctrlKey || event.metaKey || event.altKey || event.target.id === "language") return;
  event.preventDefault();
  // A closed drop-down gives up these keys, which some browsers allow only if it loses the focus.
  if (event.target.tagName === "SELECT") event.target.blur();
  // Only steps repeat, as a held jump would flood the history.
  if (!event.repeat || event.key.startsWith("Arrow")) action();
}

// By the time of a `hashchange`, the timer in `show` may have put the old link back in the address.
export const linkOf = ({ newURL }) => new URLSearchParams(new URL(newURL).hash.slice(1));

export function listen() {
  for (const [id, action] of Object.entries(BUTTONS)) byId(id).onclick = action;
  byId("hand-choice").onchange = ({ target }) => jump({ hand: target.value, step: 0 });
  byId("seat-choice").onchange = ({ target }) => jump({ seat: target.value });
  byId("choices").onchange = ({ target }) => target.blur();
  byId("scrubber").oninput = ({ target }) => go({ step: target.value });
  for (const name of ["reveal", "practice"]) byId(name).onchange = ({ target }) => show({ [name]: target.checked });
  byId("result").onclick = ({ currentTarget }) => currentTarget.classList.toggle("aside");
  window.onhashchange = (event) => view.review && go(linkedView(linkOf(event)));
  window.onresize = () => view.review && show();
  document.onkeydown = onKey;
}

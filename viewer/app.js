// Which position is shown, the ways to change it, and where the review comes from.

const POLL_MILLISECONDS = 350;
const view = { hand: 0, step: 0, seat: 0, reveal: false };
let review = null;
let selectedTile = null;
let listedFor = null;
let linkTimer = null;

const stepsOf = (hand) => review.hands[hand].steps;
const lastPlace = () => ({ hand: review.hands.length - 1, step: review.hands.at(-1).steps.length - 1 });
const clamp = (value, highest) => Math.max(0, Math.min(Math.trunc(value) || 0, highest));

function linkTo(place) {
  const { hand, step, seat, reveal } = { ...view, ...place };
  return `#hand=${hand}&step=${step}&seat=${seat}${reveal ? "&reveal" : ""}`;
}

function linkedPlace(address) {
  const link = new URLSearchParams(new URL(address).hash.slice(1));
  const hand = clamp(link.get("hand"), review.hands.length - 1);
  const seat = clamp(link.get("seat") ?? review.analysed[0], 3);
  const step = link.get("step") ?? stepsOf(hand).findIndex(({ readings }) => readings[seat]?.decision);
  return { hand, step, seat, reveal: link.has("reveal") };
}

function show(change) {
  Object.assign(view, change);
  view.hand = clamp(view.hand, review.hands.length - 1);
  view.step = clamp(view.step, stepsOf(view.hand).length - 1);
  view.seat = clamp(view.seat, 3);
  const position = positionAt(review, view);
  drawTable(position);
  drawOpponents(position);
  drawDecision(position);
  drawHand(position, selectedTile, selectTile);
  if (listedFor !== linkTo({ hand: 0, step: 0 })) drawGame(review, view.seat, linkTo);
  listedFor = linkTo({ hand: 0, step: 0 });
  byId("hand-choice").value = view.hand;
  byId("seat-choice").value = view.seat;
  byId("reveal").checked = view.reveal;
  Object.assign(byId("scrubber"), { max: position.steps.length - 1, value: view.step });
  // Browsers limit how often the address may change, and a held key would pass the limit.
  clearTimeout(linkTimer);
  linkTimer = setTimeout(() => history.replaceState(null, "", linkTo({})), 100);
}

function selectTile(name) {
  const focused = [...byId("hand").children].indexOf(document.activeElement);
  selectedTile = name;
  show({});
  byId("hand").children[focused]?.focus({ preventScroll: true });
}

function go(place) {
  selectedTile = null;
  byId("follow").checked = false;
  show(place);
}

// To the nearest step in a direction that passes the test, across hands too.
function seek(direction, test) {
  const places = review.hands.flatMap(({ steps }, hand) => steps.map((_, step) => ({ hand, step })));
  const here = places.findIndex(({ hand, step }) => hand === view.hand && step === view.step);
  const ahead = direction > 0 ? places.slice(here + 1) : places.slice(0, here).reverse();
  const found = ahead.find(({ hand, step }) => test(stepsOf(hand)[step], step === stepsOf(hand).length - 1));
  if (found) go(found);
}

const isTurn = ({ event, readings }, isLast) =>
  isLast || readings[view.seat]?.decision || (event.type === "tsumo" && event.actor === view.seat);

function isDisagreement({ readings }) {
  const decision = readings[view.seat]?.decision;
  return decision && decision.played !== null && decision.played !== decision.bot;
}

const BUTTONS = {
  "previous-hand": () => go({ hand: view.hand - 1, step: 0 }),
  "previous-turn": () => seek(-1, isTurn),
  "previous-step": () => seek(-1, () => true),
  "next-step": () => seek(1, () => true),
  "next-turn": () => seek(1, isTurn),
  "next-hand": () => go(review.hands[view.hand + 1] ? { hand: view.hand + 1, step: 0 } : lastPlace()),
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
  p: () => seek(-1, isDisagreement),
  n: () => seek(1, isDisagreement),
  r: () => show({ reveal: !view.reveal }),
  ...Object.fromEntries([0, 1, 2, 3].map((seat) => [seat + 1, () => show({ seat })])),
};

function listen() {
  for (const [id, action] of Object.entries(BUTTONS)) byId(id).onclick = action;
  byId("hand-choice").onchange = ({ target }) => go({ hand: target.value, step: 0 });
  byId("seat-choice").onchange = ({ target }) => show({ seat: target.value });
  byId("scrubber").oninput = ({ target }) => go({ step: target.value });
  byId("reveal").onchange = ({ target }) => show({ reveal: target.checked });
  byId("follow").onchange = ({ target }) => show(target.checked ? lastPlace() : {});
  byId("result").onclick = ({ currentTarget }) => currentTarget.classList.toggle("aside");
  byId("panels").onclick = ({ target, currentTarget }) => {
    if (target.closest("a")) for (const scrolled of [window, currentTarget]) scrolled.scrollTo(0, 0);
  };
  // By the time this runs, the timer in `show` may have put the old link back in the address.
  window.onhashchange = ({ newURL }) => go(linkedPlace(newURL));
  document.onkeydown = (event) => {
    const action = KEYS[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    const choosing = event.target.tagName === "SELECT" && /Up|Down/.test(event.key);
    if (!action || choosing || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  };
}

function load(loaded) {
  if (!review) listen();
  review = loaded;
  listedFor = null;
  document.title = `${review.title} · machiyomi`;
  fill("title", review.title);
  const handLabel = ({ name, steps }) => {
    const { event } = steps.at(-1);
    if (event.type === "hora") return `${name} · ${outcome(event)}, ${nameOf(review, event.actor)}`;
    return event.type === "ryukyoku" ? `${name} · ${outcome(event)}` : name;
  };
  setOptions("hand-choice", review.hands.map(handLabel));
  setOptions("seat-choice", review.names.map((_, seat) => nameOf(review, seat)));
  document.querySelector("main").hidden = false;
  fill("notice");
}

// Unchanged options are left alone, so that live news does not close an open list.
function setOptions(id, labels) {
  const options = labels.map((label, value) => html("option", { value }, label));
  if (byId(id).textContent !== labels.join("")) fill(id, options);
}

async function unpack(base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

async function followLive() {
  byId("reveal-switch").hidden = byId("seat-choice").hidden = true;
  byId("follow-switch").hidden = false;
  fill("notice", "Waiting for the first deal…");
  let known = {};
  for (;;) {
    const news = await fetch(`news?${new URLSearchParams(known)}`).then((reply) => reply.json()).catch(() => null);
    const update = news?.review && JSON.parse(news.review);
    if (update?.hands.length) {
      update.hands.unshift(...(review?.hands.slice(0, news.first_hand) ?? []));
      if (news.game !== known.game) byId("follow").checked = true;
      known = { game: news.game, seen: news.seen, first_hand: update.hands.length - 1 };
      load(update);
      show({ seat: update.analysed[0], ...(byId("follow").checked && lastPlace()) });
    }
    if (!news || news.ended) return fill("notice", "The bot has stopped. The game so far stays here.");
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
  }
}

if (byId("review").textContent) {
  load(await unpack(byId("review").textContent));
  show(linkedPlace(location.href));
} else {
  followLive();
}

// Which position is shown, the ways to change it, and where the review comes from.

const OPENING_MISTAKES = 3;
const view = { game: null, hand: 0, step: 0, seat: 0, reveal: false, practice: false, least: null, byTurn: false, visited: null };
const answers = new Map(); // In practice, by position: the candidate that was picked.
let review = null;
let listed = [];
let selection = {}; // Outside practice: the tile and the candidate that were clicked.
let linkTimer = null;

const stepsOf = (hand) => review.hands[hand].steps;
const lastPlace = () => ({ hand: review.hands.length - 1, step: review.hands.at(-1).steps.length - 1 });
const clamp = (value, highest) => Math.max(0, Math.min(Math.trunc(value) || 0, highest));
const placeKey = ({ hand, step, seat }) => `${view.game} ${hand} ${step} ${seat}`;
const tell = (text) => fill("notice", text);

function linkTo(place) {
  const { game, hand, step, seat, reveal, practice } = { ...view, ...place };
  const flags = [game && `game=${game}`, reveal && "reveal", practice && "practice"];
  return present([`#hand=${hand}&step=${step}&seat=${seat}`, flags]).join("&");
}

// A link that names no position opens on the seat's largest mistake.
function linkedPlace(address) {
  const link = new URLSearchParams(new URL(address, location.href).hash.slice(1));
  const seat = clamp(link.get("seat") ?? review.seat, 3);
  const [largest] = link.has("hand") || link.has("step") ? [] : listOf(review, { seat, least: 0 });
  const hand = clamp(link.get("hand") ?? largest?.hand, review.hands.length - 1);
  const step = link.get("step") ?? largest?.step ?? stepsOf(hand).findIndex(({ readings }) => readings[seat]?.decision);
  return { hand, step, seat, reveal: link.has("reveal"), practice: link.has("practice") };
}

// Until the filter is touched: the costly mistakes, or all of them if those are very few.
function leastCost() {
  const costly = listOf(review, { seat: view.seat, least: COSTLY });
  return view.least ?? (costly.length >= OPENING_MISTAKES ? COSTLY : review.near_tie);
}

function show(change) {
  const before = placeKey(view);
  Object.assign(view, change);
  view.hand = clamp(view.hand, review.hands.length - 1);
  view.step = clamp(view.step, stepsOf(view.hand).length - 1);
  view.seat = clamp(view.seat, 3);
  const here = placeKey(view);
  if (here !== before) {
    selection = {};
    byId("result").classList.remove("aside");
  }
  const least = leastCost();
  listed = listOf(review, { ...view, least });
  if (listed.some((each) => placeKey(each) === here)) view.visited = here;

  const position = positionAt(review, view, view.practice ? answers.get(here) : selection.candidate);
  drawTable(position);
  drawResult(position);
  drawOpponents(position);
  drawHand(position, selection.tile, act.select);
  drawDecision(position, act);
  drawCourse(review, view, hasCosts(review) ? listed : [], go);
  drawGame(review, { ...view, least }, listed, act);
  drawControls();
  // Browsers limit how often the address may change, and a held key would pass the limit.
  clearTimeout(linkTimer);
  linkTimer = setTimeout(() => history.replaceState(null, "", linkTo({}) + (view.game && byId("follow").checked ? "&follow" : "")), 100);
}

const placeInList = () => listed.findIndex((each) => placeKey(each) === view.visited);

function drawControls() {
  const handLabel = ({ name, steps, unfinished }) => {
    const events = view.practice ? [] : steps.filter(isResult).map(({ event }) => event);
    const winners = events.filter(({ type }) => type === "hora").map(({ actor }) => nameOf(review, actor));
    const ending = unfinished ? "unfinished" : events.length > 0 && [outcome(events), ...winners].join(", ");
    return present([name, ending]).join(" · ");
  };
  const options = (labels) => labels.map((label, value) => html("option", { value }, label));
  fill("hand-choice", options(review.hands.map(handLabel)));
  fill("seat-choice", options(review.names.map((_, seat) => nameOf(review, seat))));
  for (const name of ["hand", "seat"]) byId(`${name}-choice`).value = view[name];
  for (const name of ["reveal", "practice"]) byId(name).checked = view[name];
  Object.assign(byId("scrubber"), { max: stepsOf(view.hand).length - 1, value: view.step });
  byId("tour").hidden = !listed.length;
  const [what, at] = [hasCosts(review) ? "Mistake" : "Position", placeInList() + 1];
  fill("to-list", at ? `${what} ${at} of ${listed.length}` : `${what}s: ${listed.length}`);
}

const act = {
  show,
  pick(candidate) {
    const { move, discard } = positionAt(review, view).decision.candidates[candidate] ?? {};
    if (view.practice) answers.set(placeKey(view), candidate);
    selection = { candidate, tile: discard ?? (move?.type === "dahai" ? move.pai : undefined) };
    show({});
  },
  select(name) {
    const { decision } = positionAt(review, view);
    const at = decision?.candidates.findIndex(({ move }) => move.type === "dahai" && move.pai === name);
    if (at >= 0) return act.pick(at);
    selection = { tile: name };
    show({});
  },
  follow(event, { hand, step }) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    history.pushState(null, "", linkTo({ hand, step }));
    go({ hand, step });
  },
};

function go(place) {
  byId("follow").checked = false;
  show(place);
  // The list keeps its place. In one column, the page scrolls back to the table.
  for (const scrolled of [window, byId("position")]) scrolled.scrollTo(0, 0);
}

function goThroughList(direction) {
  const at = placeInList();
  const { hand, step } = listed.at(at < 0 ? Math.min(direction, 0) : (at + direction) % listed.length) ?? view;
  go({ hand, step });
  const [entry, panels] = [document.querySelector("#mistakes .current"), byId("panels")];
  if (panels.scrollHeight > panels.clientHeight) entry?.scrollIntoView({ block: "nearest" });
}

// To the nearest step in a direction that passes the test, across hands too.
function seek(direction, test) {
  const all = review.hands.flatMap(({ steps }, hand) => steps.map((_, step) => ({ hand, step })));
  const here = all.findIndex(({ hand, step }) => hand === view.hand && step === view.step);
  const ahead = direction > 0 ? all.slice(here + 1) : all.slice(0, here).reverse();
  const found = ahead.find(({ hand, step }) => test(stepsOf(hand)[step], step === stepsOf(hand).length - 1));
  if (found) go(found);
}

const isTurn = ({ event, readings }, isLast) =>
  isLast || readings[view.seat]?.decision || (event.type === "tsumo" && event.actor === view.seat);

const BUTTONS = {
  "previous-hand": () => go({ hand: view.hand - 1, step: 0 }),
  "previous-turn": () => seek(-1, isTurn),
  "previous-step": () => seek(-1, () => true),
  "next-step": () => seek(1, () => true),
  "next-turn": () => seek(1, isTurn),
  "next-hand": () => go(review.hands[view.hand + 1] ? { hand: view.hand + 1, step: 0 } : lastPlace()),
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
  ...Object.fromEntries([0, 1, 2, 3].map((seat) => [seat + 1, () => view.game || show({ seat })])),
};

function listen() {
  for (const [id, action] of Object.entries(BUTTONS)) byId(id).onclick = action;
  byId("hand-choice").onchange = ({ target }) => go({ hand: target.value, step: 0 });
  byId("seat-choice").onchange = ({ target }) => show({ seat: target.value });
  byId("scrubber").oninput = ({ target }) => go({ step: target.value });
  for (const name of ["reveal", "practice"]) byId(name).onchange = ({ target }) => show({ [name]: target.checked });
  byId("result").onclick = ({ currentTarget }) => currentTarget.classList.toggle("aside");
  // By the time this runs, the timer in `show` may have put the old link back in the address.
  window.onhashchange = ({ newURL }) => {
    const game = new URLSearchParams(new URL(newURL).hash.slice(1)).get("game");
    if (games.has(game)) switchGame(game, lastPlace);
    go(linkedPlace(newURL));
  };
  // A closed drop-down gives up these keys, which some browsers allow only if it loses the focus.
  byId("choices").onchange = ({ target }) => target.blur();
  document.onkeydown = (event) => {
    const action = KEYS[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (event.target.tagName === "SELECT") event.target.blur();
    action();
  };
}

function load(loaded) {
  if (!review) listen();
  review = loaded;
  document.title = `${review.title} · machiyomi`;
  fill("title", review.title);
  if (review.home) Object.assign(byId("home"), { href: review.home, hidden: false });
  if (view.game) byId("game-choice").value = view.game;
  document.querySelector("main").hidden = false;
}

async function unpack(base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

if (byId("review").textContent) {
  load(await unpack(byId("review").textContent));
  const unfinished = review.hands.filter((hand) => hand.unfinished).map(({ name }) => name);
  tell(unfinished.length > 0 && `The log stops in the middle of ${unfinished.join(" and ")}.`);
  show(linkedPlace(location.href));
} else {
  followLive();
}

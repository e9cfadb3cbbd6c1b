// The game's page. The server answers a move with all that followed it, which is then shown step by step.

import { failure, pause, request } from "/static/requests.js";
import { byId, fill, html, present, span } from "/viewer/dom.js";
import { positionAt } from "/viewer/position.js";
import { resultCard } from "/viewer/result.js";
import { drawTable, ownHand, roundInfo } from "/viewer/table.js";
import { _ } from "/viewer/words.js";
import { advice, costUnder, objectionCard } from "./advice.js";
import { automatic, moveButtons, ofType, promptOf, throwing, waitsOf } from "./choices.js";
import { focusUsual, isTouch } from "./input.js";
import { preferences, watchPreferences } from "./preferences.js";

const MILLISECONDS = { slow: 600, normal: 300, fast: 110, instant: 0 };
const HINTED_MOVES = 6;
const link = Object.fromEntries(new URLSearchParams(location.search));
const slot = "game" in link ? "/play/play-on" : "/play/game";

let game = null;
let shown = 0; // The step in view, which lags while the bots' moves are paced.
let busy = false;
let turn = {}; // Of this decision: `declaring`, `raised`, `hint`, `picked`, `objection` and `manual`.

async function ask(method, path = "", query = {}) {
  const response = await request(`${slot}${path}?${new URLSearchParams({ moment: game?.moment ?? "", ...query })}`, { method });
  return response.json();
}

// One request at a time. After a failure the page catches up, since another tab may have moved.
async function act(work) {
  if (busy) return;
  busy = true;
  byId("game").setAttribute("aria-busy", true);
  try {
    await work();
    byId("trouble").hidden = true;
  } catch (error) {
    fill("trouble", failure(error.message), !game && way(link).map(button));
    byId("trouble").hidden = false;
    if (game) await ask("GET").then(arrive, () => {});
    turn.manual = true;
  }
  busy = false;
  draw();
  if (game) focusUsual();
  carryOn();
}

async function arrive(next, paced = false) {
  const from = next && game?.hand === next.hand ? shown + 1 : 0;
  [game, turn] = [next, {}];
  byId("result").classList.remove("aside");
  for (shown = from; paced && shown < game.steps.length - 1; shown++) {
    draw();
    const isAnnounced = !["tsumo", "dahai"].includes(game.steps[shown].event.type);
    if (preferences.pace !== "instant") await pause(MILLISECONDS[preferences.pace] * (isAnnounced ? 2.5 : 1));
  }
  shown = game ? game.steps.length - 1 : 0;
}

// What the player has asked to have done for them.
function carryOn() {
  if (!game?.options.length || busy || turn.manual || turn.objection) return;
  const option = automatic(game, position().players[game.seat].riichi);
  if (option) act(() => moveUnasked(option));
  else if (preferences.hints && !("hint" in turn)) hint();
}

async function moveUnasked(option) {
  draw();
  await pause(MILLISECONDS[preferences.pace]);
  await move(option, false);
}

async function move(option, teach) {
  const answer = await ask("POST", "/move", { option: game.options.indexOf(option), ...(teach && { teach: "" }) });
  if (answer.chosen) turn.objection = { ...answer, option };
  else await arrive(answer, true);
}

const play = (option) => act(() => move(option, preferences.teach));
const change = (method, path, query, paced) => act(async () => arrive(await ask(method, path, query), paced));
const hint = () => act(async () => Object.assign(turn, { hint: await ask("GET", "/hint"), picked: 0 }));
const takeBack = () =>
  act(async () => {
    await arrive(await ask("POST", "/take-back"));
    turn.manual = true;
  });

function adjust(changes) {
  Object.assign(turn, changes);
  draw();
  if (!("picked" in changes || "raised" in changes)) focusUsual();
}

function position() {
  const opponent = (seat) => game.names[seat] || [_("Right"), _("Across"), _("Left")][(seat - game.seat + 3) % 4];
  const names = [0, 1, 2, 3].map((seat) => (seat === game.seat ? _("You") : opponent(seat)));
  return positionAt(game.steps, shown, { seat: game.seat, names });
}

function draw() {
  byId("setup").hidden = Boolean(game) || "game" in link;
  byId("game").hidden = !game;
  if (!game) return;
  const now = position();
  const options = busy ? [] : game.options;
  const isOver = !busy && !options.length;
  byId("game").setAttribute("aria-busy", busy);
  drawTable(byId("table"), now);
  fill("round", roundInfo(now));
  fill("result", resultCard(now, game.final_scores));
  fill("prompt", options.length ? promptOf(now, game, turn.declaring) : !isOver && waitsOf(now));
  fill("actions", present(busy ? [] : isOver ? afterHand() : decisionButtons()).map(button));
  drawHand(now, turn.objection ? [] : options);
  drawSide(options);
}

function decisionButtons() {
  const { objection, declaring } = turn;
  if (objection) {
    return [
      { label: _("Take it back"), key: "u", kind: "usual", run: () => adjust({ objection: null, declaring: false }) },
      { label: _("Play it anyway"), key: "y", run: () => act(() => move(objection.option, false)) },
    ];
  }
  if (declaring) return [{ label: _("Cancel riichi"), key: "Escape", run: () => adjust({ declaring: false }) }];
  return moveButtons(game, play, () => adjust({ declaring: true }));
}

function afterHand() {
  if (!game.final_scores) return [{ label: _("Next hand"), key: "n", kind: "usual", run: () => change("POST", "/next-hand", {}, true) }];
  if (game.origin) return way(game.origin).map((each) => ({ ...each, kind: "usual" }));
  return [
    { label: _("See the review"), kind: "usual", href: game.review },
    { label: _("New game"), run: () => change("DELETE") },
  ];
}

function drawHand(now, options) {
  const optionOf = (name, isDrawn) => throwing(options, turn.declaring, name, isDrawn);
  const mayThrow = ofType(options, "dahai");
  const stopped = turn.objection?.option;
  function pick(name, isDrawn, at) {
    if (!mayThrow) return;
    if (isTouch && turn.raised !== at) adjust({ raised: at });
    else play(optionOf(name, isDrawn));
  }
  const firstCopy = (name) => [...byId("hand").children].findIndex(({ dataset }) => dataset.tile === name);
  const isStopped = (name, isDrawn, at) => stopped?.tile === name && (stopped.tsumogiri ? isDrawn : at === firstCopy(name));
  const classes = (...tile) => (stopped ? isStopped(...tile) : mayThrow && turn.raised === tile[2]) && "selected";
  byId("hand").classList.toggle("to-move", Boolean(mayThrow));
  const below = costUnder(turn.hint ?? [], [turn.declaring ? "reach" : "dahai"]);
  fill("hand", ownHand(now, { pick, allowed: mayThrow && optionOf, classes, below }));
}

function drawSide(options) {
  const { origin, seat } = game;
  const pick = (picked) => adjust({ picked });
  fill("objection", turn.objection && objectionCard(turn.objection, seat));
  fill("hint", turn.hint && advice(turn.hint, { seat, picked: turn.picked, pick, most: HINTED_MOVES }));
  const level = document.querySelector(`.level:has([value=${game.level}]) b`).textContent;
  const [preset, ...words] = game.rules.split(",");
  const rules = [...byId("setup").rules.options].find(({ value }) => value === preset).text.trim();
  const length = words.includes("east") ? _("East game") : _("South game");
  fill("about", origin ? _("Playing on from a review") : level, span("label", `${length} · ${rules}`));
  const again = (query) => () => change("POST", "", { ...origin, again: "", ...query });
  const commands = [
    { label: turn.hint ? _("Hide the hint") : _("Hint"), key: "h", run: options.length > 0 && (turn.hint ? () => adjust({ hint: null }) : hint) },
    (preferences.teach || origin) && { label: _("Undo"), key: turn.objection ? null : "u", run: !busy && game.can_take_back && takeBack },
    origin && [{ label: _("Start over"), run: again({}) }, { label: _("With another wall"), run: again({ "new-wall": "" }) }, way(origin)],
    !origin && !game.final_scores && { label: _("Leave the game"), kind: "quiet", run: () => byId("leaving").showModal() },
  ];
  fill("commands", present(commands).map(button));
}

// The way back to the review that the game went on from, if it did.
function way({ game: number, hand, step, seat }) {
  const href = `/games/${encodeURIComponent(number)}#${new URLSearchParams({ hand, step, seat })}`;
  return number === undefined ? [] : [{ label: _("Back to the review"), href }];
}

function button({ label, key, kind, run, href }) {
  const shortcut = key && html("kbd", { "aria-hidden": true }, key === "Escape" ? "Esc" : key.toUpperCase());
  if (href) return html("a", { class: ["button", kind], href }, label);
  return html("button", { class: ["button", kind], "data-key": key, "aria-keyshortcuts": key, disabled: run ? null : "", onclick: run || null }, label, shortcut);
}

byId("setup").onsubmit = (event) => {
  event.preventDefault();
  change("POST", "", { level: preferences.level, rules: `${preferences.rules},${preferences.length}` }, true);
};
byId("leaving").onsubmit = ({ submitter }) => void (submitter.value && change("DELETE"));
byId("result").onclick = () => byId("result").classList.toggle("aside");
watchPreferences(() => {
  turn.manual = false;
  draw();
  carryOn();
});
change("game" in link ? "POST" : "GET", "", link);

// The decision in view: two moves side by side, every candidate, and the question in practice.

import { div, fill, html, present, span, titleRow } from "../dom.js";
import { outcome } from "../result.js";
import { CALL_NAMES, handName, heat, meter, moveLabel, percent, places, playerName, points, shantenName, sizeOf, tileCount } from "../terms.js";
import { kindOf, tile, tiles } from "../tiles.js";
import { _, language } from "../words.js";
import { yakuName } from "../yaku.js";

const SHOWN_CANDIDATES = 5;
const SHOWN_KINDS = 11;
const FACT_NAMES = { lost_shanten: _("loses a shanten"), needless_risk: _("needless risk") };

export function drawDecision(scene, act) {
  const { reading, fresh, seat, review, decision, asking } = scene;
  const heading = html("h2", { class: "event" }, narration(scene), decision && span("label", _("turn {turn}", { turn: decision.turn })));
  fill("candidates", decision && !asking && candidateTable(scene, act));
  if (asking) return fill("decision", heading, question(scene, act));
  if (decision) return fill("decision", heading, comparison(scene, act));
  const unread = _("Only {player} was analysed.", { player: playerName(review, review.seat) });
  const note = !review.analysed.includes(seat) ? unread : reading && !fresh && _("The faded figures are from this seat's last turn.");
  const resting = reading && "shanten" in reading && fresh;
  fill("decision", heading, note && html("p", { class: "label" }, note), resting && progress(reading));
}

function narration(scene) {
  const { event, seat, reveal } = scene;
  if (event.type === "start_kyoku") return _("{hand} is dealt", { hand: handName(scene) });
  if (event.type === "ryukyoku") return outcome([event]);
  const secret = event.type === "tsumo" && event.actor !== seat && !reveal;
  const values = { player: playerName(scene, event.actor), tile: event.pai && !secret ? tile(event.pai) : "" };
  const sentences = {
    tsumo: () => _("{player} draws {tile}", values),
    dahai: () => _("{player} discards {tile}", values),
    reach: () => _("{player} declares riichi", values),
    hora: () => _("{player} wins {tile}", values),
  };
  return sentences[event.type]?.() ?? _("{player} calls {call} {tile}", { ...values, call: CALL_NAMES[event.type].toLowerCase() });
}

export const isValued = (decision) => "cost" in decision.candidates[0];
// Without values there is no best move, and a bot that reviews itself is held to its own choice.
export const bestOf = (decision, review) => (isValued(decision) && !review.self_review ? 0 : decision.bot);
export const bestMark = (decision, review) => span("mark bot", isValued(decision) && bestOf(decision, review) === 0 ? _("Best") : _("Bot"));
export const factMarks = ({ facts = [] }) => facts.map((fact) => span("flaw", FACT_NAMES[fact]));

// A bundle without values has one riichi candidate, with the bot's tile and not the player's.
export function candidateAt(decision, at, asPlayed = at === decision.played) {
  const candidate = decision.candidates[at];
  return asPlayed && decision.riichi_tile ? { ...candidate, discard: decision.riichi_tile } : candidate;
}

function figuresOf(candidate, reading) {
  const facts = reading.tiles[candidate.discard ?? (candidate.move.type === "dahai" && candidate.move.pai)];
  const counted = facts && { ...facts, yakuless: facts.yakuless && candidate.move.type !== "reach" };
  return { risk: facts?.risk, hand: counted, ...candidate };
}

// The move under discussion, and the best; or the best and the next, if they are the same.
function comparison(scene, act) {
  const { decision, reading, seat, review, picked, answer, practice } = scene;
  const { candidates, played } = decision;
  const best = bestOf(decision, review);
  const own = practice ? answer : played;
  const chosen = picked ?? own ?? best;
  const isBest = chosen === best;
  const other = isBest ? Number(best === 0) : chosen;
  const sides = [other, best].map((at) => figuresOf(candidateAt(decision, at, at === chosen && at === played && !practice), reading));
  const whose = chosen === own ? span("mark played", practice ? _("Your pick") : _("Played")) : span("mark", _("Selected"));
  const marks = [isBest ? span("mark", _("Next best")) : whose, [bestMark(decision, review), own === best && !review.self_review && isBest && whose]];
  const isJudged = picked !== undefined || (!review.self_review && played !== null);
  const { reason } = candidates[isBest && best ? 0 : chosen];
  return [
    html(
      "p",
      { id: "reason" },
      isJudged && [verdict(scene, chosen, isBest), " ", factMarks(candidates[chosen])],
      review.reasons?.[reason]?.[language] ?? reason,
      practice && [" ", html("button", { id: "again", class: "chip", onclick: act.askAgain }, _("Try again"))],
    ),
    html(
      "table",
      { id: "comparison" },
      html("tr", { class: "moves" }, html("th", {}), sides.map((side, at) => html("td", {}, div("who", marks[at]), moveLabel(side.move, seat, side.discard)))),
      comparedRows(sides, isValued(decision)),
    ),
  ];
}

function verdict({ decision, review, steps, seat, practice }, chosen, isBest) {
  if (!isValued(decision)) return isBest ? span("size best", _("The bot's move")) : span("size tie", _("The bot differs"));
  if (isBest) return span("size best", _("Best move"));
  const charged = !practice && chosen === decision.played && steps[decision.kept_up]?.readings[seat].decision;
  if (charged) return span("size tie", _("Counted once, on turn {turn}", { turn: charged.turn }));
  const { cost } = decision.candidates[chosen];
  return span(["size", sizeOf(cost, review.near_tie)], cost < review.near_tie ? _("Near-tie") : _("Costs {cost}", { cost: places(cost) }));
}

function comparedRows(sides, valued) {
  const row = (kind, title, write, better) => {
    const cells = sides.map(write);
    const winner = better && cells[0] !== cells[1] && Number(better(sides[1]) > better(sides[0]));
    const cell = (content, at) => html("td", { class: winner === at && "ahead" }, content || "–");
    return present(cells).length > 0 && html("tr", { class: kind }, html("th", {}, title), cells.map(cell));
  };
  const figure = (...args) => valued && row("figure", ...args);
  const isTenpai = sides.every(({ hand }) => !hand?.shanten);
  const yaku = ({ yaku: names, dora }) => present([names.map(yakuName), dora > 0 && _("{count} dora", { count: dora })]).join(_(", "));
  return [
    figure(_("Cost"), (side) => places(side.cost)),
    figure(_("Chance to win"), (side) => percent(side.win), (side) => side.win),
    row("figure", _("Risk now"), ({ risk }) => risk !== undefined && span(["pill", heat(risk)], percent(risk, 1))),
    figure(_("Likely value"), (side) => side.win_points > 0 && points(100 * Math.round(side.win_points / 100)), (side) => side.win_points),
    row("shape stage", _("Shanten"), ({ hand }) => hand && [`${shantenName(hand.shanten)} `, flaws(hand)]),
    row("shape useful", isTenpai ? _("Waits") : _("Useful tiles"), ({ hand }) => hand && usefulTiles(hand)),
    row("shape yaku", _("Yaku"), ({ hand }) => hand?.yaku && (yaku(hand) || _("none in sight"))),
    figure(_("Any deal-in"), (side) => percent(side.deal_in), (side) => -side.deal_in),
    figure(_("Final place"), (side) => places(side.placement)),
    row("figure", _("Preference"), (side) => percent(side.preference)),
  ];
}

const flaws = ({ yakuless, furiten }) => [yakuless && span("flaw", _("no yaku")), furiten && span("flaw", _("furiten"))];

// Far from tenpai, the count tells more than a list would. The tile's own panel has the list.
function usefulTiles({ waits, useful, acceptance, shanten }) {
  if (shanten && useful.length > SHOWN_KINDS) return tileCount(acceptance);
  const wait = ({ tile: name, left, points: worth }) =>
    html(
      "span",
      {
        class: ["winning", worth === null && "yakuless"],
        title: worth === null ? _("No yaku for a ron") : _("A ron is worth {points}", { points: points(worth) }),
      },
      tile(name),
      `×${left}`,
    );
  return [`${acceptance}: `, waits?.length ? waits.map(wait) : tiles(useful)];
}

export const progress = (hand) =>
  html("p", { class: "useful" }, html("b", {}, shantenName(hand.shanten)), _(", "), tileCount(hand.acceptance), " ", flaws(hand), " ", tiles(hand.useful));

function candidateTable({ decision, reading, seat, review, picked, answer, practice }, act) {
  const { candidates, bot, played } = decision;
  const valued = isValued(decision);
  const searchedPlace = (candidate) => (valued ? null : candidate.placement);
  const searched = candidates.some((each) => searchedPlace(each) !== null);
  const marks = (at) => [
    at === bot && span("mark bot", valued && !bot && !review.self_review ? _("Best") : _("Bot")),
    at === answer && span("mark played", _("Your pick")),
    at === played && !review.self_review && (practice ? span("mark", _("In the game")) : span("mark played", _("Played"))),
  ];
  const row = (candidate, at) => {
    const { move, discard, preference, risk, cost } = figuresOf(candidate, reading);
    const isExtra = at >= SHOWN_CANDIDATES && move.type === "dahai" && searchedPlace(candidate) === null;
    if (isExtra && ![bot, played, picked, answer].includes(at)) return null;
    return html(
      "tr",
      { class: at === picked && "current" },
      html("th", {}, html("button", { onclick: () => act.pick(at), title: _("Compare this move") }, moveLabel(move, seat, discard))),
      html("td", { class: "who" }, marks(at)),
      valued && html("td", { class: "cost" }, places(cost)),
      html("td", { class: "share" }, meter(preference), percent(preference)),
      html("td", {}, risk !== undefined && percent(risk, 1)),
      searched && html("td", { class: "placement" }, searchedPlace(candidate)?.toFixed(2)),
    );
  };
  const titles = present([_("Move"), " ", valued && _("Cost"), _("Pref."), _("Risk"), searched && _("Search")]);
  return html("table", {}, titleRow(titles), candidates.map(row));
}

// In an order, and without the discard after a call, so that nothing gives the answer away.
function question({ decision, seat }, act) {
  const order = ({ move, discard }) => JSON.stringify([move, move.type === "reach" && 100 + kindOf(discard)]);
  const choices = decision.candidates
    .map((candidate, at) => ({ ...candidate, at }))
    .filter(({ move }) => move.type !== "dahai")
    .sort((a, b) => order(a).localeCompare(order(b)));
  const button = ({ move, discard, at }) =>
    html("button", { class: "chip", onclick: () => act.pick(at) }, moveLabel(move, seat, move.type === "reach" && isValued(decision) && discard));
  const discards = choices.length < decision.candidates.length;
  return [
    html("p", { id: "reason" }, html("b", {}, _("Your move?")), " ", discards && (choices.length ? _("Pick a tile to cut, or:") : _("Pick a tile to cut."))),
    choices.length > 0 && div("chips answers", choices.map(button)),
  ];
}

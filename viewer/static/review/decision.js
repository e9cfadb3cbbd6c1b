// The decision in view: two moves side by side, every candidate, and the question in practice.

import { comparisonTable, factMarks, figuresOf, flaws } from "../comparison.js";
import { div, fill, html, present, span, titleRow } from "../dom.js";
import { outcome } from "../result.js";
import { CALL_NAMES, costText, costVerdict, handName, meter, moveLabel, percent, playerName, shantenName, tileCount } from "../terms.js";
import { kindOf, tile, tiles } from "../tiles.js";
import { _, language } from "../words.js";

const SHOWN_CANDIDATES = 5;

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

// A bundle without values has one riichi candidate, with the bot's tile and not the player's.
export function candidateAt(decision, at, asPlayed = at === decision.played) {
  const candidate = decision.candidates[at];
  return asPlayed && decision.riichi_tile ? { ...candidate, discard: decision.riichi_tile } : candidate;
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
    comparisonTable(sides, marks, seat),
  ];
}

function verdict({ decision, steps, seat, practice }, chosen, isBest) {
  if (!isValued(decision)) return isBest ? span("size best", _("The bot's move")) : span("size tie", _("The bot differs"));
  if (isBest) return span("size best", _("Best move"));
  const charged = !practice && chosen === decision.played && steps[decision.kept_up]?.readings[seat].decision;
  if (charged) return span("size tie", _("Counted once, on turn {turn}", { turn: charged.turn }));
  return costVerdict(decision.candidates[chosen].cost);
}

export const progress = (hand) =>
  html("p", { class: "useful" }, html("b", {}, shantenName(hand.shanten)), _(", "), tileCount(hand.acceptance), " ", flaws(hand), " ", tiles(hand.useful));

function candidateTable({ decision, reading, seat, review, picked, answer, practice }, act) {
  const { candidates, bot, played } = decision;
  const valued = isValued(decision);
  const marks = (at) => [
    at === bot && span("mark bot", valued && !bot && !review.self_review ? _("Best") : _("Bot")),
    at === answer && span("mark played", _("Your pick")),
    at === played && !review.self_review && (practice ? span("mark", _("In the game")) : span("mark played", _("Played"))),
  ];
  const row = (candidate, at) => {
    const { move, discard, preference, risk, cost } = figuresOf(candidate, reading);
    const isExtra = at >= SHOWN_CANDIDATES && move.type === "dahai";
    if (isExtra && ![bot, played, picked, answer].includes(at)) return null;
    return html(
      "tr",
      { class: at === picked && "current" },
      html("th", {}, html("button", { onclick: () => act.pick(at), title: _("Compare this move") }, moveLabel(move, seat, discard))),
      html("td", { class: "who" }, marks(at)),
      valued && html("td", { class: "cost" }, costText(cost)),
      html("td", { class: "share" }, meter(preference), percent(preference)),
      html("td", {}, risk !== undefined && percent(risk, 1)),
    );
  };
  const titles = present([_("Move"), " ", valued && _("Cost"), _("Pref."), _("Risk")]);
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

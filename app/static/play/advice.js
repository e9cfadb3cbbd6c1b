// The moves of a decision with their figures and reasons: a hint, or the answer to a position.

import { comparisonTable, flaws } from "/viewer/comparison.js";
import { div, html, span, titleRow } from "/viewer/dom.js";
import { figure, hundreds, moveLabel, percent, places, shantenName, shortCost, signed, sizeBadge, sizeOf, tileCount } from "/viewer/terms.js";
import { tiles } from "/viewer/tiles.js";
import { _, pgettext } from "/viewer/words.js";

export const nameOfMove = ({ move, discard }, seat) => moveLabel(move, seat, discard);
export const costBadge = ({ cost }, isBest) => (isBest ? span("size best", _("Best")) : sizeBadge(cost));

// For `ownHand`: under each tile, the cost of the best move of these mjai types that throws it.
export function costUnder(moves, types) {
  const throwing = (name) => moves.find(({ move, discard }) => types.includes(move.type) && (discard ?? move.pai) === name);
  return (name) => {
    const found = throwing(name);
    if (found && found === moves[0]) return span("under best", "★");
    return span(["under", found && sizeOf(found.cost)], found && shortCost(found.cost));
  };
}

// `moves` are best first. `picked` is the index of the one that is explained, and `pick` changes it.
export function advice(moves, { seat, picked, pick, notes = [], most = Infinity }) {
  const [best, chosen] = [moves[0], moves[picked]];
  const titles = [_("Move"), _("Cost"), pgettext("chance", "Win"), _("Value"), _("Risk"), _("Tiles"), _("Phoenix")];
  const row = (each, at) =>
    html(
      "tr",
      { class: at === picked && "picked", onclick: () => pick(at) },
      html("th", {}, html("button", { type: "button", "aria-pressed": at === picked }, nameOfMove(each, seat))),
      [costBadge(each, at === 0), percent(each.win), each.win >= 0.005 && hundreds(each.win_points), percent(each.risk, 1)].map((cell) => html("td", {}, cell)),
      html("td", { class: each.hand?.shanten > best.hand?.shanten && "slower" }, each.hand && `${each.hand.shanten}·${each.hand.acceptance}`),
      html("td", {}, percent(each.preference)),
    );
  return [
    html("h2", {}, nameOfMove(chosen, seat), costBadge(chosen, picked === 0)),
    html("p", { class: "reason" }, chosen.reason || _("There is no other move.")),
    picked === 0 && notes.map((note) => html("p", { class: "notice" }, note)),
    div("figures", figure(places(chosen.placement), _("Expected place")), figure(signed(chosen.points), _("Points this hand")), figure(percent(chosen.deal_in), _("Deal-in this hand"))),
    chosen.hand && handAfter(chosen.hand),
    html("table", { class: "ranking" }, titleRow(titles), moves.slice(0, most).map(row)),
    html("p", { class: "label" }, _("Cost: placement lost. Risk: of this very tile. Tiles: shanten, and useful tiles. Phoenix: how often its players choose the move.")),
  ];
}

const handAfter = (hand) =>
  html("p", { class: "useful" }, span("label", shantenName(hand.shanten), " · ", tileCount(hand.acceptance)), tiles(hand.useful), flaws(hand));

// Teaching mode's case against a move.
export const objectionCard = ({ chosen, best }, seat) => [
  html("h2", {}, _("That move costs {cost} of a place", { cost: places(chosen.cost) })),
  html("p", { class: "reason" }, chosen.reason),
  comparisonTable([chosen, best], [span("mark played", _("You")), span("mark bot", _("Best"))], seat),
];

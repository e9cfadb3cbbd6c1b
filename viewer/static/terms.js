// How figures, rounds, players and moves are written.

import { div, html, span } from "./dom.js";
import { WINDS, tile, tiles } from "./tiles.js";
import { _, namesOf, ngettext } from "./words.js";

export const points = (amount) => Math.round(amount).toLocaleString("en");
export const hundreds = (amount) => points(100 * Math.round(amount / 100));
export const signed = (amount) => (amount > 0 ? "+" : amount < 0 ? "−" : "") + points(Math.abs(amount));
export const percent = (chance, decimals = 0) => `${(100 * chance).toFixed(decimals)}%`;
export const places = (cost) => cost.toFixed(2);
// The class that colours a chance of dealing in.
export const heat = (chance) => `heat-${[0.005, 0.02, 0.05, 0.1].filter((step) => chance >= step).length}`;
export const meter = (share) => span("meter", html("i", { style: `width:${100 * share}%` }));
export const figure = (value, label) => div("", html("b", {}, value), span("label", label));
export const shantenName = (count) => (count ? _("{count}-shanten", { count }) : _("Tenpai"));
export const tileCount = (count) => ngettext("{count} tile", "{count} tiles", count);

export const NEAR_TIE = 0.02;
export const COSTLY = 0.05;
export const SEVERE = 0.1;
// A near-tie is never rounded up to the cost of a mistake.
export const costText = (cost) => places(cost < NEAR_TIE ? Math.min(cost, NEAR_TIE - 0.01) : cost);
// For the width of a tile.
export const shortCost = (cost) => costText(cost).replace(/^0/, "");
// A cost as it is shown, which is what a reader holds against a threshold.
export const shownCost = (cost) => Number(costText(cost));

// The class that colours a cost.
export function sizeOf(cost) {
  const shown = shownCost(cost);
  return shown >= SEVERE ? "severe" : shown >= COSTLY ? "costly" : shown >= NEAR_TIE ? "small" : "tie";
}

export const sizeBadge = (cost) => span(["size", sizeOf(cost)], costText(cost));
export const costVerdict = (cost) => span(["size", sizeOf(cost)], cost < NEAR_TIE ? _("Near-tie") : _("Costs {cost}", { cost: costText(cost) }));

const YAKU_NAMES = namesOf("yaku");
export const yakuName = (name) => YAKU_NAMES[name] ?? name;
export const KIND_NAMES = namesOf("kind");

// By side: the seat itself, then the players to its right, across and left.
export const SIDES = ["self", "right", "across", "left"];
export const ARROWS = ["▼", "▶\uFE0E", "▲", "◀\uFE0E"];
export const WIND_LETTERS = [_("E"), _("S"), _("W"), _("N")];
export const PLACE_NAMES = [_("1st"), _("2nd"), _("3rd"), _("4th")];

// Each takes mjai's `start_kyoku`, or anything with its `bakaze`, `kyoku` and `honba`.
export const roundName = ({ bakaze, kyoku }) => _("{wind} {number}", { wind: WINDS["ESWN".indexOf(bakaze)], number: kyoku });
export const handName = (deal) => (deal.honba ? _("{round}-{honba}", { round: roundName(deal), honba: deal.honba }) : roundName(deal));

export function nameOf({ names }, seat) {
  const name = names[seat].trim();
  const isShared = names.some((other, at) => at !== seat && other === names[seat]);
  return !name ? _("Seat {seat}", { seat }) : isShared ? `${name} ${seat}` : name;
}

export const playerName = (game, seat) => html("bdi", { class: "name", title: nameOf(game, seat) }, nameOf(game, seat));

export const CALL_NAMES = { chi: _("Chi"), pon: _("Pon"), daiminkan: _("Kan"), kakan: _("Kan"), ankan: _("Kan") };

// An mjai move of `seat`. `discard` is the tile that goes with a riichi, or after a chi or pon.
export function moveLabel(move, seat, discard) {
  if (move.type === "dahai") return span("move", _("Cut"), tile(move.pai));
  if (move.consumed) {
    const shown = move.type === "ankan" || move.type === "kakan" ? [move.consumed[0]] : move.consumed.slice(0, 2);
    return span("move", CALL_NAMES[move.type], tiles(shown), discard && [span("label", _("then")), tile(discard)]);
  }
  const names = { reach: _("Riichi"), none: _("Pass"), ryukyoku: _("Abort"), hora: move.target === seat ? _("Tsumo") : _("Ron") };
  return span("move", names[move.type], discard && tile(discard));
}

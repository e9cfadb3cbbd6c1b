// Two moves side by side, in the styles of comparison.css.

import { div, html, present, span } from "./dom.js";
import { costText, heat, hundreds, moveLabel, percent, places, points, shantenName, tileCount, yakuName } from "./terms.js";
import { tile, tiles } from "./tiles.js";
import { _, namesOf } from "./words.js";

const SHOWN_KINDS = 11;
const FACT_NAMES = namesOf("fact");

// `sides` are two of a review's candidates, the better one last, and `marks` say whose they are.
export function comparisonTable(sides, marks, seat) {
  const heading = (side, at) => html("td", {}, div("who", marks[at]), moveLabel(side.move, seat, side.discard));
  return html(
    "table",
    { id: "comparison", class: "comparison" },
    html("tr", { class: "moves" }, html("th", {}), sides.map(heading)),
    comparedRows(sides, "cost" in sides[0]),
  );
}

export const factMarks = ({ facts = [] }) => facts.map((fact) => span("flaw", FACT_NAMES[fact]));

// A candidate of a bundle without values takes its risk and its hand from the seat's reading.
export function figuresOf(candidate, reading) {
  const facts = reading.tiles[candidate.discard ?? (candidate.move.type === "dahai" && candidate.move.pai)];
  const counted = facts && { ...facts, yakuless: facts.yakuless && candidate.move.type !== "reach" };
  return { risk: facts?.risk, hand: counted, ...candidate };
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
    valued && row("figure charge", _("Cost"), (side) => costText(side.cost)),
    figure(_("Chance to win"), (side) => percent(side.win), (side) => side.win),
    row("figure", _("Risk now"), ({ risk }) => risk !== undefined && span(["pill", heat(risk)], percent(risk, 1))),
    figure(_("Likely value"), (side) => side.win_points > 0 && hundreds(side.win_points), (side) => side.win_points),
    row("shape stage", _("Shanten"), ({ hand }) => hand && [`${shantenName(hand.shanten)} `, flaws(hand)]),
    row("shape useful", isTenpai ? _("Waits") : _("Useful tiles"), ({ hand }) => hand && usefulTiles(hand)),
    row("shape yaku", _("Yaku"), ({ hand }) => hand?.yaku && (yaku(hand) || _("none in sight"))),
    figure(_("Any deal-in"), (side) => percent(side.deal_in), (side) => -side.deal_in),
    figure(_("Final place"), (side) => places(side.placement)),
    row("figure", _("Preference"), (side) => percent(side.preference)),
  ];
}

export const flaws = ({ yakuless, furiten }) => [yakuless && span("flaw", _("no yaku")), furiten && span("flaw", _("furiten"))];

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

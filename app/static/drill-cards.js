// The three things that a card can ask. Each gives { hand, panel }: the options of `ownHand`, and
// the children of the panel beside the table.

import { comparisonTable, factMarks } from "/viewer/comparison.js";
import { div, html, present, span } from "/viewer/dom.js";
import { ARROWS, costText, costVerdict, heat, hundreds, moveLabel, percent, shortCost, sizeOf } from "/viewer/terms.js";
import { KINDS, inOrder, kindOf, tile, tileName, tiles } from "/viewer/tiles.js";
import { _, pgettext } from "/viewer/words.js";

const OPPONENTS = [null, _("the player on your right"), _("the player across"), _("the player on your left")];

function who(seat, other) {
  const side = (other - seat + 4) % 4;
  return span("", span("arrow", ARROWS[side]), OPPONENTS[side]);
}

const told = (...children) => html("p", { class: "told" }, children);
const hint = (text) => html("p", { class: "label" }, text);
const yours = () => span("mark played", pgettext("mark", "You"));

// Marks go under the first copy of a tile.
function underFirst({ players, seat }, marksOf) {
  const names = present([inOrder(players[seat].held), players[seat].drawn]);
  return (name, drawn, at) => div("under", names.indexOf(name) === at && marksOf(name));
}

const move = {
  question({ options, seat }, { event }, answer) {
    const cutOf = (name) => options.findIndex(({ move }) => move.type === "dahai" && move.pai === name);
    const buttons = options.map(
      ({ move, discard }, option) =>
        move.type !== "dahai" && html("button", { class: "button", onclick: () => answer({ option }) }, moveLabel(move, seat, discard)),
    );
    const cuts = buttons.includes(false);
    const others = present(buttons).length > 0;
    return {
      hand: cuts ? { allowed: (name) => cutOf(name) >= 0, pick: (name) => answer({ option: cutOf(name) }) } : {},
      panel: [
        html("h2", {}, _("What would you do?")),
        event.actor !== seat && told(_("{tile} from {player}", { tile: tile(event.pai), player: who(seat, event.actor) })),
        cuts && html("p", {}, others ? _("Pick a tile to cut, or:") : _("Pick a tile to cut.")),
        others && div("row answers", buttons),
        hint(_("The arrow keys and Enter work too.")),
      ],
    };
  },

  explanation({ seat }, position, { picked, reading }) {
    const { candidates, played } = reading.decision;
    // The best move is set beside the answer; or, if that is the best, beside the game's mistake.
    const other = picked || played;
    const sides = [candidates[other], candidates[0]];
    const marks = [picked ? yours() : span("mark", _("In the game")), [span("mark bot", _("Best")), !picked && yours()]];
    const cuts = (at, name) => candidates[at].discard === name && ["dahai", "reach"].includes(candidates[at].move.type);
    const costOver = (name) => {
      const { cost } = candidates.find(({ move }) => move.type === "dahai" && move.pai === name) ?? {};
      return cost === undefined ? div("over") : div(["over cost", sizeOf(cost)], shortCost(cost));
    };
    return {
      hand: {
        above: costOver,
        below: underFirst(position, (name) => [cuts(0, name) && span("mark bot", _("Best")), cuts(picked, name) && yours()]),
      },
      panel: [
        html(
          "p",
          { id: "reason" },
          picked > 0 && [costVerdict(candidates[picked].cost), " "],
          factMarks(candidates[picked]),
          candidates[other].reason,
        ),
        comparisonTable(sides, marks, seat),
        picked > 0 && told(span("label", _("In the game")), moveLabel(candidates[played].move, seat, candidates[played].discard), span("label", _("Costs {cost}", { cost: costText(candidates[played].cost) }))),
      ],
    };
  },
};

const threat = ({ opponent }, { players }) => html("p", { class: "muted" }, players[opponent].riichi ? _("They are in riichi.") : _("They look ready to win."));

const readingAndTruth = ({ opponent }, { reading, truth }, ...modelSays) => [
  html("h3", {}, _("The truth")),
  html(
    "p",
    { id: "truth", class: "told" },
    truth[opponent].waits.length > 0 ? _("They were waiting on {tiles}", { tiles: tiles(truth[opponent].waits) }) : _("They were not tenpai."),
    truth[opponent].furiten && span("flaw", _("furiten")),
  ),
  html("h3", {}, _("The model's reading")),
  html("p", {}, _("Tenpai: {chance}. A deal-in would cost about {points}.", { chance: percent(reading.tenpai[opponent]), points: hundreds(reading.value[opponent]) })),
  modelSays,
];

const chanceOver = (chance) => div(["over", heat(chance)], (100 * chance).toFixed(1));

const safest = {
  question: (card, position, answer) => ({
    hand: { allowed: () => true, pick: (name) => answer({ tile: name }, name) },
    panel: [
      html("h2", {}, _("Which tile is safest?")),
      html("p", {}, _("Pick the tile that is least likely to deal in to {player}.", { player: who(card.seat, card.opponent) })),
      threat(card, position),
      hint(_("The arrow keys and Enter work too.")),
    ],
  }),

  explanation(card, position, result, picked) {
    const { reading, truth } = result;
    const chanceOf = (name) => reading.ron[card.opponent][kindOf(name)];
    const [best] = Object.keys(reading.tiles).sort((a, b) => chanceOf(a) - chanceOf(b));
    const isWait = (name) => truth[card.opponent].waits.includes(name.slice(0, 2));
    const line = (label, name) => told(span("label", label), tile(name), span(["pill", heat(chanceOf(name))], percent(chanceOf(name), 1)));
    return {
      hand: {
        above: (name) => chanceOver(chanceOf(name)),
        below: underFirst(position, (name) => [name === picked && yours(), isWait(name) && span("mark hit", pgettext("mark", "Wait"))]),
      },
      panel: [
        readingAndTruth(card, result, line(_("Your pick"), picked), chanceOf(picked) > chanceOf(best) && line(_("The safest tile"), best)),
        hint(_("Over each tile is its chance of dealing in to them, in percent. An answer is judged by that, and not by luck.")),
      ],
    };
  },
};

const palette = (buttonOf) => div("palette", KINDS.map(buttonOf));

const waits = {
  question(card, position, answer, draw, named = []) {
    const toggle = (name) => {
      const others = named.filter((each) => each !== name);
      draw(waits.question(card, position, answer, draw, named.includes(name) ? others : [...others, name].slice(-card.most_waits)));
    };
    const check = () => answer(named.map((name) => ["tile", name]), named);
    return {
      panel: [
        html("h2", {}, _("What are they waiting on?")),
        html("p", {}, _("Pick up to {count} tiles that {player} may be waiting on.", { count: card.most_waits, player: who(card.seat, card.opponent) })),
        palette((name) => html("button", { "aria-pressed": named.includes(name), "aria-label": tileName(name), onclick: () => toggle(name) }, tile(name))),
        div("row answers actions", html("button", { id: "check", class: "button primary", disabled: named.length ? null : "", onclick: check }, _("Check"))),
      ],
    };
  },

  explanation(card, position, result, named) {
    const [chances, real] = [result.reading.ron[card.opponent], result.truth[card.opponent].waits];
    const shown = (name, kind) =>
      html("button", { disabled: "", "aria-pressed": named.includes(name), class: real.includes(name) && "hit" }, tile(name), chanceOver(chances[kind]));
    const isHit = named.some((name) => real.includes(name));
    return {
      panel: [
        html("p", {}, isHit ? _("You named a real wait.") : result.correct ? _("It missed, but the model finds your guess a good one.") : _("It missed, and other tiles were likelier.")),
        readingAndTruth(card, result, palette(shown), hint(_("Under each tile is its chance of dealing in to them, in percent."))),
      ],
    };
  },
};

export const ASKS = { move, safest, waits };

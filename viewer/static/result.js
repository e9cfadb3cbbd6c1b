// The card that says how a hand, and perhaps the game, ended.

import { html, present, span } from "./dom.js";
import { PLACE_NAMES, playerName, points, signed, yakuName } from "./terms.js";
import { tile, tiles } from "./tiles.js";
import { _ } from "./words.js";

const DRAW_NAMES = {
  fanpai: _("Exhaustive draw"),
  nagashimangan: _("Nagashi mangan"),
  kyushukyuhai: _("Nine terminals"),
  sufonrenta: _("Four winds"),
  suchareach: _("Four riichi"),
  sukaikan: _("Four kans"),
  sanchaho: _("Triple ron"),
  chombo: _("Chombo"),
};

// A hand's mjai results, in a word or two.
export function outcome(events) {
  const [{ type, reason, actor, target }] = events;
  if (type === "ryukyoku") return DRAW_NAMES[reason] ?? _("Draw");
  return actor === target ? _("Tsumo") : [_("Ron"), _("Double ron"), _("Triple ron")][events.length - 1];
}

// The children of an element of class "result-card". Give `finalScores` if the game ends here.
export function resultCard(position, finalScores) {
  const { results, scores } = position;
  if (!results.length) return null;
  const events = results.map(({ event }) => event);
  const ura = events.find((event) => event.ura_markers?.length)?.ura_markers;
  const row = (seat, place) => {
    const change = events.reduce((sum, { deltas }) => sum + (deltas?.[seat] ?? 0), 0);
    return html(
      "tr",
      {},
      html("th", {}, finalScores && span("label", PLACE_NAMES[place], " "), playerName(position, seat), events[0].tenpais?.[seat] && [" ", _("tenpai")]),
      html("td", { class: change > 0 ? "gain" : "loss" }, change !== 0 && signed(change)),
      html("td", {}, points((finalScores ?? scores)[seat])),
    );
  };
  return [
    html("h2", {}, outcome(events), events[0].pai && tile(events[0].pai), finalScores && span("label", _("End of the game"))),
    events[0].type === "hora" ? results.map((result) => win(position, result)) : drawCause(position, results[0]),
    ura && html("p", { class: "yaku" }, _("Ura indicators"), " ", tiles(ura)),
    html("table", {}, (finalScores ? byScore(finalScores) : [0, 1, 2, 3]).map(row)),
    finalScores && leftoverSticks(position, finalScores),
  ];
}

export const byScore = (scores) => [0, 1, 2, 3].sort((a, b) => scores[b] - scores[a]);

// Why the final scores are not those after the last hand. `position` is at that hand's end.
export function leftoverSticks(position, finalScores) {
  const { scores, sticks } = position;
  if (!sticks) return null;
  const seat = finalScores.findIndex((score, at) => score - scores[at] === 1000 * sticks);
  const amount = points(1000 * sticks);
  const text =
    seat < 0
      ? _("Nobody takes the {amount} in riichi sticks left on the table.", { amount })
      : _("The score of {player} includes {amount} in riichi sticks left on the table.", { player: playerName(position, seat), amount });
  return html("p", { class: "label leftover" }, text);
}

function win(position, { event, score, pao }) {
  const [winner, loser] = [event.actor, event.target].map((seat) => playerName(position, seat));
  return [
    html(
      "p",
      { class: "winner" },
      span("", event.actor === event.target ? winner : _("{winner} from {loser}", { winner, loser })),
      event.hora_points && span("amount", points(event.hora_points)),
    ),
    score && html("p", { class: "yaku" }, yakuText(score)),
    Number.isInteger(pao) &&
      html("p", { class: "yaku pao" }, _("Pao: {player} fed the yakuman's last set, and so must pay for it.", { player: playerName(position, pao) })),
  ];
}

function yakuText({ han, fu, yaku, dora, red_fives: reds, ura_dora: ura }) {
  const named = yaku.filter((name) => !name.includes("Dora")).map(yakuName);
  if (named.length === yaku.length && han >= 13) return `${_("Yakuman")}${han > 13 ? ` ×${han / 13}` : ""}: ${named.join(_(", "))}`;
  const counted = [
    dora > 0 && _("Dora {count}", { count: dora }),
    reds > 0 && _("Red five {count}", { count: reds }),
    ura > 0 && _("Ura dora {count}", { count: ura }),
  ];
  const size = han < 5 ? _("{han} han {fu} fu", { han, fu }) : _("{han} han", { han });
  return `${size}: ${present([named, counted]).join(_(", "))}`;
}

function drawCause(position, { event, by = [] }) {
  const { players, lastTile } = position;
  const listed = (name) => by.map((seat, at) => [at > 0 && _(", "), name(seat)]);
  const name = (seat) => playerName(position, seat);
  const kans = (seat) => players[seat].melds.filter((meld) => meld.added || meld.type.endsWith("kan")).length;
  const causes = {
    kyushukyuhai: () => _("{player} shows nine kinds of terminals and honours", { player: listed(name) }),
    sufonrenta: () => _("All four discard {tile} on the first turn", { tile: tile(lastTile.pai) }),
    suchareach: () => _("All four are in riichi, last {player}", { player: name(lastTile.actor) }),
    sukaikan: () => _("Made by {players}", { players: listed((seat) => [name(seat), ` (${kans(seat)})`]) }),
    sanchaho: () => _("{players} all claim {tile} from {loser}", { players: listed(name), tile: tile(lastTile.pai), loser: name(lastTile.actor) }),
    nagashimangan: () => _("{player} discarded only terminals and honours", { player: listed(name) }),
  };
  return causes[event.reason] && html("p", { class: "cause" }, causes[event.reason]());
}

// Where every tile lies after some events. The rules stay in Python; this only moves tiles about.
//
// A position, which is all that table.js and result.js need, has:
//   seat                  the seat that is drawn at the bottom
//   names, scores         four of each, by seat
//   bakaze, kyoku, honba  as in mjai's `start_kyoku`
//   sticks, tiles_left    riichi sticks on the table, and tiles left to draw
//   indicators            the dora indicators
//   event                 the last mjai event, if its seat, tile and call are to be pointed out
//   results               if the hand is over, its results, each with `event` and perhaps `score`,
//                         `by`, `pao` and `shown`, as the steps of a review have them
//   lastTile              with results: the last `dahai` or `kakan` event
//   players               by seat:
//     wind                0 for the dealer, to 3
//     held, drawn         the concealed tiles, and the one just drawn or null
//     open                whether those are face up, if this is not `seat`
//     river               each { name, tsumogiri, turned, called }
//     melds               mjai's call events; a pon that became a kan has the tile `added`
//     riichi              whether a stick lies before it

import { kindOf } from "./tiles.js";

export const isResult = ({ event }) => event.type === "hora" || event.type === "ryukyoku";

// `steps` are a hand's, as in a review: each has `event`, `scores`, `sticks`, `tiles_left` and `indicators`.
export function positionAt(steps, step, { seat, names, reveal = false }) {
  const { bakaze, kyoku, honba } = steps[0].event;
  const events = steps.slice(0, step + 1).map(({ event }) => event);
  const players = playersAfter(events, reveal);
  const lastTile = events.findLast(({ type }) => type === "dahai" || type === "kakan");
  // The wins of a double ron are steps of their own, and are shown together.
  const results = isResult(steps[step]) ? steps.filter(isResult) : [];
  for (const result of results) openHands(players, result);
  const { scores } = results.at(-1) ?? steps[step];
  return { ...steps[step], seat, names, scores, bakaze, kyoku, honba, players, results, lastTile };
}

// `events` are mjai's, from `start_kyoku` on.
export function playersAfter(events, open = false) {
  const [{ tehais, oya }] = events;
  const players = tehais.map((held, seat) => ({
    wind: (seat - oya + 4) % 4,
    held: [...held],
    drawn: null,
    open,
    river: [],
    melds: [],
    riichi: false,
  }));
  for (const event of events) moveTiles(players, event);
  return players;
}

function moveTiles(players, event) {
  const player = players[event.actor];
  switch (event.type) {
    case "tsumo":
      player.drawn = event.pai;
      break;
    case "reach":
      player.riichi = true;
      break;
    case "dahai":
      giveUp(player, [event.pai]);
      player.river.push({ name: event.pai, tsumogiri: event.tsumogiri, turned: player.riichi && !player.river.some(({ turned }) => turned) });
      break;
    case "chi":
    case "pon":
    case "daiminkan":
      giveUp(player, event.consumed);
      player.melds.push({ ...event });
      (players[event.target].river.at(-1) ?? {}).called = true;
      break;
    case "ankan":
      giveUp(player, event.consumed);
      player.melds.push(event);
      break;
    case "kakan":
      giveUp(player, [event.pai]);
      player.melds.find((meld) => meld.type === "pon" && kindOf(meld.pai) === kindOf(event.pai)).added = event.pai;
  }
}

function openHands(players, { event, by, shown }) {
  const claimed = ["kyushukyuhai", "sanchaho", "suchareach"].includes(event.reason) ? by : [];
  players.forEach((player, seat) => {
    player.open ||= event.tenpais?.[seat] || claimed.includes(seat) || (event.type === "hora" && event.actor === seat);
    if (!shown?.[seat]) return;
    const isTsumo = event.type === "hora" && event.actor === seat && event.target === seat;
    Object.assign(player, { held: shown[seat], drawn: isTsumo ? (event.pai ?? "?") : null, open: true });
  });
}

function giveUp(player, names) {
  if (player.drawn) player.held.push(player.drawn);
  player.drawn = null;
  // A tile that is not found was one of a hidden hand's, and -1 takes the last of those.
  for (const name of names) player.held.splice(player.held.indexOf(name), 1);
}

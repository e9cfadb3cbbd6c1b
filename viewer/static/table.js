// Draws a position, which position.js describes, in the styles of table.css.
// In the table's units a tile is 60 by 80. Each seat is drawn at the bottom, then turned.

import { div, fill, html, present, span, svg } from "./dom.js";
import { CALL_NAMES, SIDES, WIND_LETTERS, points, roundName } from "./terms.js";
import { doraOf, face, inOrder, tile, tileName, tiles } from "./tiles.js";
import { _, ngettext } from "./words.js";

const [WIDTH, HEIGHT, CENTRE, EDGE, BOTTOM] = [60, 80, 182, 520, 434];

// Into an <svg class="table">. It stops short of the seat's own hand, which is drawn larger.
export function drawTable(element, position) {
  const { players, seat, event } = position;
  element.setAttribute("viewBox", `${-EDGE} ${-EDGE} ${2 * EDGE} ${EDGE + BOTTOM}`);
  fill(
    element,
    svg("rect", { class: "centre", x: 8 - CENTRE, y: 8 - CENTRE, width: 2 * CENTRE - 16, height: 2 * CENTRE - 16, rx: 26 }),
    svg("text", { class: "round", y: -6 }, roundName(position)),
    svg("text", { class: "left", y: 44 }, _("{count} left", { count: position.tiles_left })),
    players.map((player, index) => {
      const side = (index - seat + 4) % 4;
      return svg(
        "g",
        { transform: `rotate(${-90 * side})`, "data-seat": index, "data-side": SIDES[side] },
        scoreplate(position, index, side),
        river(player.river, event?.type === "dahai" && event.actor === index),
        side > 0 && edge(player, index, side),
        shout(event, index, side),
      );
    }),
  );
}

// The children of an element of class "round-info".
export function roundInfo(position) {
  const { honba, sticks, indicators } = position;
  return [
    html("h2", {}, roundName(position)),
    html("p", {}, _("{count} honba", { count: honba }), " · ", ngettext("{count} riichi stick", "{count} riichi sticks", sticks)),
    div("doras", span("label", _("Dora")), tiles(indicators.map(doraOf))),
    div("doras indicators", span("label", ngettext("Indicator", "Indicators", indicators.length)), tiles(indicators)),
  ];
}

// The children of an element of class "own-hand": a button for each of the seat's tiles, then its melds.
// Each option is a function of a tile's name, whether it is the drawn one, and its index. `pick` is
// called on a click, `allowed` can disable a tile, and `classes`, `above` and `below` add to its button.
export function ownHand({ players, seat, indicators }, { pick, allowed, classes, above, below } = {}) {
  const { held, drawn, melds } = players[seat];
  const doras = indicators.map(doraOf);
  const column = (name, at) => {
    const args = [name, at === held.length, at];
    return html(
      "button",
      {
        type: "button",
        class: ["column", at === held.length && "drawn", classes?.(...args)],
        "data-tile": name,
        disabled: allowed && !allowed(...args) ? "" : null,
        onclick: () => pick?.(...args),
      },
      above?.(...args),
      span(["face", doras.includes(name.slice(0, 2)) && "is-dora"], tile(name)),
      below?.(...args),
    );
  };
  const { groups, width } = meldRow(melds, seat);
  const box = { viewBox: `${-width} ${-2 * WIDTH} ${width} ${2 * WIDTH}`, preserveAspectRatio: "xMaxYMax" };
  return [
    present([inOrder(held), drawn]).map(column),
    width > 0 && svg("svg", { class: "melds", style: `--melds:${groups.length}`, ...box }, groups),
  ];
}

function placed(name, x, y, { turned = false, classes = [] } = {}, ...marks) {
  const transform = turned ? `translate(${x} ${y + HEIGHT}) rotate(-90)` : `translate(${x} ${y})`;
  return svg(
    "g",
    { class: [classes, turned && "turned"], transform, role: "img", "aria-label": tileName(name), "data-tile": name },
    face(name),
    marks,
  );
}

function scoreplate({ players, scores, event }, index, side) {
  const { wind, riichi } = players[index];
  return [
    event?.actor === index && svg("rect", { class: "turn", x: -130, y: CENTRE - 15, width: 260, height: 7, rx: 3.5 }),
    svg(
      "text",
      { class: ["score", !wind && "dealer"], transform: `translate(0 122) rotate(${side === 2 ? 180 : 0})`, y: 14 },
      svg("tspan", { class: "wind" }, `${WIND_LETTERS[wind]} `),
      points(scores[index]),
    ),
    riichi &&
      svg(
        "g",
        { class: "stick", role: "img", "aria-label": _("riichi stick") },
        svg("rect", { x: -75, y: 148, width: 150, height: 13, rx: 6.5 }),
        svg("circle", { cy: 154.5, r: 4.5 }),
      ),
  ];
}

function river(discards, latest) {
  let x = 0;
  const outline = (name) => svg("rect", { class: name, x: 1, y: 1, width: WIDTH - 2, height: HEIGHT - 2, rx: 7 });
  const laid = discards.map(({ name, tsumogiri, turned, called }, turn) => {
    const row = Math.min(Math.floor(turn / 6), 2);
    if (turn === 6 * row) x = -3 * WIDTH;
    const left = x;
    x += turned ? HEIGHT : WIDTH;
    return placed(
      name,
      left,
      CENTRE + 6 + row * HEIGHT - (turned ? 10 : 0),
      { turned, classes: [tsumogiri && "tsumogiri", called && "called"] },
      tsumogiri && outline("shade"),
      called && outline("gone"),
      latest && turn === discards.length - 1 && outline("latest"),
    );
  });
  return svg("g", { class: "river" }, laid);
}

// An opponent's concealed tiles from the left and melds from the right, shrunk if they need it.
function edge(player, index, side) {
  const melds = meldRow(player.melds, index);
  const needed = (player.held.length + 1.6) * WIDTH + melds.width;
  const room = side === 2 ? 2 * (EDGE - 2 * WIDTH) : EDGE + BOTTOM - 20;
  const scale = Math.min(0.92, room / needed);
  const middle = [0, 1, 0, -1][side] * ((EDGE - BOTTOM) / 2);
  const shown = (name) => (player.open ? name : "?");
  const held = inOrder(player.held).map((name, at) => placed(shown(name), at * WIDTH, -HEIGHT));
  const drawn = player.drawn && placed(shown(player.drawn), held.length * WIDTH + 16, -HEIGHT);
  return svg(
    "g",
    { transform: `translate(${middle} ${EDGE}) scale(${scale}) translate(${-needed / 2} 0)` },
    svg("g", { class: "held" }, held, drawn),
    svg("g", { transform: `translate(${needed} 0)` }, melds.groups),
  );
}

// Leftwards from the origin, standing on it.
function meldRow(melds, index) {
  let width = 0;
  const groups = melds.map((meld) => {
    const parts = meldParts(meld, index);
    width += parts.reduce((sum, part) => sum + (part.turned ? HEIGHT : WIDTH), 0);
    let x = -width;
    width += 10;
    const laid = parts.map(({ name, turned }) => {
      const left = x;
      x += turned ? HEIGHT : WIDTH;
      const added = turned && meld.added && placed(meld.added, left, -HEIGHT - WIDTH, { turned });
      return [placed(name, left, -HEIGHT, { turned }), added];
    });
    return svg("g", { class: "meld" }, laid);
  });
  return { groups, width };
}

// Left to right. The claimed tile lies sideways, on the side that it came from.
function meldParts(meld, index) {
  const names = meld.consumed;
  if (meld.type === "ankan") return ["?", names[0], names[3], "?"].map((name) => ({ name }));
  const parts = names.map((name) => ({ name }));
  const place = [0, names.length, 1, 0][(meld.target - index + 4) % 4];
  parts.splice(place, 0, { name: meld.pai, turned: true });
  return parts;
}

function shout(event, index, side) {
  const word = event?.actor === index && { ...CALL_NAMES, reach: _("Riichi") }[event.type];
  return (
    word &&
    svg(
      "g",
      { class: "shout", transform: `translate(-310 310) rotate(${90 * side})` },
      svg("rect", { x: -90, y: -36, width: 180, height: 72, rx: 36 }),
      svg("text", { y: 15 }, word),
    )
  );
}

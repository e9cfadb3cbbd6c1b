// A card for each opponent: what the model makes of it and, on request, the truth.

import { byId, div, fill, html, span, svg } from "../dom.js";
import { ARROWS, SIDES, percent, playerName, points, shantenName } from "../terms.js";
import { WINDS, tile, tiles } from "../tiles.js";
import { _ } from "../words.js";

export function drawOpponents(scene) {
  for (const side of [1, 2, 3]) {
    const { review, players, reading } = scene;
    const index = (scene.seat + side) % 4;
    const { riichi, wind } = players[index];
    const truth = scene.reveal && scene.truth[index];
    byId(SIDES[side]).classList.toggle("riichi", riichi);
    fill(
      SIDES[side],
      html("h2", {}, span("arrow", ARROWS[side]), playerName(review, index), span("badge", riichi ? _("Riichi") : WINDS[wind])),
      reading &&
        div(
          ["belief", !scene.fresh && "stale"],
          div(
            "figures",
            div("", html("b", { class: "tenpai" }, percent(reading.tenpai[index])), span("label", _("tenpai"))),
            div("", html("b", { class: "value" }, points(reading.value[index])), span("label", _("if you deal in"))),
          ),
          tenpaiChart(scene, index),
          div(
            "waits",
            span("label", _("Likeliest waits")),
            Object.entries(reading.waits[index]).map(([name, chance]) =>
              span(["wait", truth && truth.waits.includes(name) && "hit"], tile(name), percent(chance)),
            ),
          ),
        ),
      truth && div("truth", span("label", _("Truth")), span("", shantenName(truth.shanten)), truth.furiten && span("", _("furiten")), tiles(truth.waits)),
    );
  }
}

// The readings so far. What comes later, and when the opponent really was tenpai, is hindsight.
function tenpaiChart({ steps, step, seat, reveal }, index) {
  const length = Math.max(steps.length - 1, 140);
  const x = (at) => ((200 * at) / length).toFixed(1);
  const line = steps
    .slice(0, reveal ? steps.length : step + 1)
    .flatMap(({ readings }, at) => (readings[seat] ? [[x(at), (39 - 37 * readings[seat].tenpai[index]).toFixed(1)]] : []));
  const ready = steps.map(({ truth }, at) => (reveal && truth[index]?.shanten === 0 ? `M${x(at)} 44H${x(at + 1)}` : ""));
  return svg(
    "svg",
    { class: "chart", viewBox: "0 0 200 46", preserveAspectRatio: "none", role: "img", "aria-label": _("Tenpai chance through the hand") },
    svg("path", { class: "grid", d: "M0 2H200M0 20.5H200M0 39H200" }),
    svg("polygon", { points: `0,39 ${line.join(" ")} ${line.at(-1)[0]},39` }),
    svg("polyline", { points: line.join(" ") }),
    svg("path", { class: "ready", d: ready.join("") }),
    svg("path", { class: "now", d: `M${x(step)} 0V41` }),
  );
}

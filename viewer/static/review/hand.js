// The seat's hand, with a column of figures over each tile, and one tile in detail.

import { byId, div, fill, html, present, span } from "../dom.js";
import { ownHand } from "../table.js";
import { ARROWS, heat, percent, playerName, shortCost, signed, sizeOf } from "../terms.js";
import { WINDS, inOrder, kindOf, tile } from "../tiles.js";
import { _ } from "../words.js";
import { bestMark, bestOf, candidateAt, isValued, progress } from "./decision.js";
import { hasCosts, view } from "./view.js";

const OPPONENT_ORDER = [3, 2, 1];
const FACTS = { safe: _("safe"), suji: _("suji"), "half-suji": _("half-suji"), "no-chance": _("no-chance"), "one-chance": _("one-chance") };
const SHORT_FACTS = { suji: _("suji"), "half-suji": "½", "no-chance": "NC", "one-chance": "OC" };

export function drawHand(scene, act) {
  const { players, seat, reading, review, fresh, picked, answer, practice } = scene;
  const { held, drawn, wind, riichi } = players[seat];
  const names = present([inOrder(held), drawn]);
  const decision = reading && scene.decision;
  const valued = decision ? isValued(decision) : hasCosts();
  const discardOf = (at, asPlayed) => {
    const { move, discard } = decision?.candidates[at] ? candidateAt(decision, at, asPlayed) : {};
    return move?.type === "dahai" ? move.pai : move?.type === "reach" ? discard : null;
  };
  const best = decision && discardOf(bestOf(decision, review), false);
  const cut = practice ? discardOf(answer, false) : !review.self_review && discardOf(decision?.played, true);
  const shown = reading && [view.selected.tile, discardOf(picked, false), cut, best, drawn].find((name) => names.includes(name));
  // Of two alike, the one that was clicked, or that left the hand in the game.
  const next = scene.steps.slice(scene.step + 1).find(({ event }) => event.type !== "reach")?.event;
  const isDrawnCopy = practice ? view.selected.isDrawn : next?.tsumogiri;
  const isCopy = (name, at) => at === (name === drawn && isDrawnCopy ? names.length - 1 : names.indexOf(name));

  const columns = ownHand(scene, {
    pick: act.select,
    classes: (name, isDrawn, at) => name === shown && isCopy(name, at) && "selected",
    above: (name) => figures(scene, name, valued),
    below: (name, isDrawn, at) =>
      span("marks", isCopy(name, at) && [name === cut && span("mark played", _("Cut")), name === best && bestMark(decision, review)]),
  });
  const label = (side) =>
    span("cell", span("arrow", ARROWS[side]), span("long", playerName(review, (seat + side) % 4), span("label", _("deal-in %, loss"))));
  const labels = div(
    "labels",
    reading && [
      OPPONENT_ORDER.map(label),
      span("line seen", span("long", _("Seen"))),
      span("line progress", span("long", _("Shanten · tiles"))),
      span("line preference", span("long", _("Preference"))),
      valued && span("line", span("long", _("Cost"))),
    ],
    span("own", playerName(review, seat), span("label", WINDS[wind], riichi && [" · ", _("Riichi")])),
  );
  const caption = span("caption label", _("Deal-in % by opponent"), span("tall", _(", seen, shanten·tiles, preference %")), valued && _(", cost"));
  byId("hand").classList.toggle("stale", !fresh);
  fill("hand", reading && caption, labels, columns);
  fill("detail", fresh && shown && detail(scene, shown));
}

function figures({ reading, seat, fresh, decision }, name, valued) {
  if (!reading) return null;
  const facts = reading.tiles[name];
  if (!facts) return [OPPONENT_ORDER.map(() => span("cell")), ["seen", "progress", "preference"].map((each) => span(["line", each])), valued && span("line")];
  const cell = (side) => {
    const index = (seat + side) % 4;
    const chance = reading.ron[index][kindOf(name)];
    const safety = facts.safety[index];
    return html(
      "span",
      { class: ["cell", safety === "safe" ? "safe" : heat(chance)], "data-seat": index },
      safety === "safe"
        ? FACTS.safe
        : [html("b", {}, (100 * chance).toFixed(1)), span("loss", Math.round(chance * reading.value[index])), safety && span("fact", SHORT_FACTS[safety])],
    );
  };
  // Where there are candidates, these are their figures, so that the page gives a move only one.
  const cut = decision?.candidates.find(({ move }) => move.type === "dahai" && move.pai === name);
  const preference = fresh ? (cut?.preference ?? reading.discard?.[name]) : undefined;
  const fewest = Math.min(...Object.values(reading.tiles).map((each) => each.shanten));
  return [
    OPPONENT_ORDER.map(cell),
    span("line seen", facts.seen, facts.blockage && span("fact", SHORT_FACTS[facts.blockage])),
    html(
      "span",
      { class: ["line progress", facts.shanten === fewest && "best", facts.yakuless && "yakuless"], title: facts.yakuless ? _("Tenpai with no yaku") : null },
      fresh && "shanten" in facts && `${facts.shanten}·${facts.acceptance}`,
    ),
    html(
      "span",
      { class: ["line preference", preference >= 0.05 && "best"], style: `--share:${100 * (preference ?? 0)}%` },
      preference !== undefined && [Math.round(100 * preference), span("long", "%")],
    ),
    valued && span(["line cost", cut && sizeOf(cut.cost)], cut && shortCost(cut.cost)),
  ];
}

function detail({ reading, review, seat }, name) {
  const facts = reading.tiles[name];
  const row = (heading, fact, chance, loss) =>
    html(
      "tr",
      {},
      html("th", {}, heading),
      html("td", { class: "label" }, FACTS[fact]),
      html("td", {}, span(["pill", heat(chance)], percent(chance, 1))),
      html("td", {}, signed(-Math.round(loss))),
    );
  const opponent = (side) => {
    const index = (seat + side) % 4;
    const chance = reading.ron[index][kindOf(name)];
    return row([span("arrow", ARROWS[side]), playerName(review, index)], facts.safety[index], chance, chance * reading.value[index]);
  };
  const counted = present([_("{count} of 4 seen", { count: facts.seen }), FACTS[facts.blockage]]).join(" · ");
  return [
    html("h2", {}, _("Discarding {tile}", { tile: tile(name) }), span("label", counted)),
    html("table", {}, OPPONENT_ORDER.map(opponent), row(_("Anyone"), null, facts.risk, facts.loss)),
    "shanten" in facts && progress(facts),
  ];
}

// Draws the view, and keeps the address and the history in step with it.

import { byId, fill, html, present } from "../dom.js";
import { isResult } from "../position.js";
import { outcome, resultCard } from "../result.js";
import { drawTable, roundInfo } from "../table.js";
import { handName, nameOf } from "../terms.js";
import { _ } from "../words.js";
import { drawCourse } from "./course.js";
import { drawDecision } from "./decision.js";
import { drawHand } from "./hand.js";
import { drawOpponents } from "./opponents.js";
import { drawPanels } from "./panels.js";
import { ignoreSecondTap, setAnswer } from "./practice.js";
import { clamp, hasCosts, linkTo, listed, placeKey, scene, settings, stepsOf, view } from "./view.js";

let linkTimer = null;
let drawn = null;

export function load(review) {
  view.review = review;
  document.title = `${review.title} · machiyomi`;
  fill("title", review.title);
  document.querySelector("main").hidden = false;
}

export function show(change = {}) {
  Object.assign(view, change);
  view.hand = clamp(view.hand, view.review.hands.length - 1);
  view.step = clamp(view.step, stepsOf(view.hand).length - 1);
  view.seat = clamp(view.seat, 3);
  const here = placeKey(view);
  if (drawn !== `${here} ${view.practice}`) {
    view.selected = {};
    byId("result").classList.remove("aside");
  }
  drawn = `${here} ${view.practice}`;
  if (listed().some((each) => placeKey(each) === here)) view.visited = here;

  const shown = scene();
  drawTable(byId("table"), { ...shown, scores: shown.finalScores ?? shown.scores });
  fill("round", roundInfo(shown));
  fill("result", resultCard(shown, shown.finalScores));
  drawOpponents(shown);
  drawHand(shown, act);
  drawDecision(shown, act);
  drawLinks(shown);
  drawPanels(act);
  drawControls();
  drawCourse(act);
  fitBoard();
  // Browsers limit how often the address may change, and a held key would pass the limit.
  clearTimeout(linkTimer);
  linkTimer = setTimeout(() => history.replaceState(null, "", linkTo()), 100);
}

export function go(place) {
  show({ follow: false, ...place });
  // The list keeps its place. In one column, the page scrolls back to the table.
  for (const scrolled of [window, byId("position")]) scrolled.scrollTo(0, 0);
}

// As `go`, and Back undoes it.
export function jump(place) {
  const from = linkTo();
  go(place);
  if (linkTo() === from) return;
  history.replaceState(null, "", from);
  history.pushState(null, "", linkTo());
}

const act = {
  show,
  jump,
  // The first pick in practice is the answer. A later one is only compared.
  pick(at, isDrawn) {
    const { decision, asking } = scene();
    const { move, discard } = decision.candidates[at];
    if (asking) {
      setAnswer(view, decision.candidates[at]);
      ignoreSecondTap();
    }
    show({ selected: { candidate: at, tile: discard ?? (move.type === "dahai" ? move.pai : undefined), isDrawn } });
  },
  select(tile, isDrawn) {
    const at = scene().decision?.candidates.findIndex(({ move }) => move.type === "dahai" && move.pai === tile);
    if (at >= 0) act.pick(at, isDrawn);
    else show({ selected: { tile, isDrawn } });
  },
  askAgain() {
    setAnswer(view, undefined);
    ignoreSecondTap();
    show({ selected: {} });
  },
};

// The links that the app adds, to the step in view.
function drawLinks({ steps, step, seat }) {
  const link = ({ label, address }) => {
    const url = new URL(address, location.href);
    for (const name of ["hand", "step", "seat"]) url.searchParams.set(name, view[name]);
    return html("a", { class: "chip", href: url }, label);
  };
  fill("links", settings.links.filter((each) => !each.decisions_only || steps[step].readings[seat]?.decision).map(link));
}

function drawControls() {
  const { review } = view;
  const handLabel = ({ steps, unfinished }) => {
    const events = view.practice ? [] : steps.filter(isResult).map(({ event }) => event);
    const winners = events.filter(({ type }) => type === "hora").map(({ actor }) => nameOf(review, actor));
    const ending = unfinished ? _("unfinished") : events.length > 0 && [outcome(events), ...winners].join(_(", "));
    return present([handName(steps[0].event), ending]).join(" · ");
  };
  const options = (labels) => labels.map((label, value) => html("option", { value }, label));
  fill("hand-choice", options(review.hands.map(handLabel)));
  fill("seat-choice", options(review.names.map((name, seat) => nameOf(review, seat))));
  for (const name of ["hand", "seat", "game"]) byId(`${name}-choice`).value = view[name];
  for (const name of ["reveal", "practice", "follow"]) byId(name).checked = view[name];
  Object.assign(byId("scrubber"), { max: stepsOf(view.hand).length - 1, value: view.step });

  const list = listed();
  const counts = { number: list.findIndex((each) => placeKey(each) === view.visited) + 1, count: list.length };
  const within = hasCosts() ? _("Mistake {number} of {count}", counts) : _("Position {number} of {count}", counts);
  const outside = hasCosts() ? _("Mistakes: {count}", counts) : _("Positions: {count}", counts);
  byId("tour").hidden = !list.length;
  fill("to-list", counts.number ? within : outside);
}

// In one column, the table gets the height that the rest of the first screen leaves.
function fitBoard() {
  const [board, decision, bar] = [byId("board"), byId("decision"), byId("steps")].map((each) => each.getBoundingClientRect());
  byId("board").style.setProperty("--rest", `${Math.ceil(scrollY + decision.bottom - board.height + bar.height)}px`);
}

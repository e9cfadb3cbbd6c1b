// The seat's expected final place through the game. It falls at a mistake; the rest is luck.

import { byId, div, fill, html, span, svg } from "../dom.js";
import { PLACE_NAMES, WIND_LETTERS, handName, places, sizeOf } from "../terms.js";
import { _ } from "../words.js";
import { dealOf, decisionAt, listed, stepsOf, view } from "./view.js";

const DOT_SPACING = 18; // In pixels, and no less than a dot's width.

// `x` is in hands from the start, and `spent` is the cost of the decisions before this one.
function courseOf({ review, seat }) {
  let spent = 0;
  return review.hands.flatMap(({ steps }, hand) =>
    steps.flatMap(({ readings }, step) => {
      const decision = readings[seat]?.decision;
      if (!decision || decision.cost === null) return [];
      const { cost, candidates } = decision;
      spent += cost;
      return [{ hand, step, x: hand + step / steps.length, before: candidates[0].placement, cost, spent: spent - cost }];
    }),
  );
}

// In percent of the plot.
const across = (x) => (100 * x) / view.review.hands.length;
const down = (place) => (100 * (Math.max(place, 1) - 1)) / 3;
const polyline = (corners) => corners.map(([x, place]) => `${across(x).toFixed(2)},${down(place).toFixed(2)}`).join(" ");

// In practice it is only a map of the questions: the lines would tell their costs and how play went on.
export function drawCourse({ jump }) {
  const { review, practice } = view;
  const { placement: account, rating } = review.summary.seats[view.seat];
  if (!account) return fill("course");
  const course = courseOf(view);
  const now = across(view.hand + view.step / stepsOf(view.hand).length);
  const grid = [1, 2, 3, 4].map((place) => `M0 ${down(place)}H100`).concat(review.hands.map((each, hand) => `M${across(hand)} 0V100`));
  const round = ({ steps: [{ event }] }) => span("", WIND_LETTERS["ESWN".indexOf(event.bakaze)], event.kyoku);
  const seek = ({ clientX, clientY, currentTarget }) => {
    const { left, top, width } = currentTarget.getBoundingClientRect();
    const toDot = ({ x, y }) => Math.hypot(x - (clientX - left), y - (clientY - top));
    const toDecision = ({ x }) => Math.abs((across(x) * width) / 100 - (clientX - left));
    const { hand, step } = nearest(dots.filter((dot) => toDot(dot) < DOT_SPACING), toDot) ?? nearest(course, toDecision);
    jump({ hand, step });
  };
  const plot = html(
    "div",
    { id: "plot", class: "plot", onclick: seek },
    svg(
      "svg",
      { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": _("Expected place, and where luck alone would have put it") },
      svg("path", { class: "grid", d: grid.join("") }),
      !practice && lines(course, account),
      svg("path", { class: "now", d: `M${now} -4V104` }),
    ),
    !practice && PLACE_NAMES.map((place, at) => html("span", { class: "place", style: `top:${down(at + 1)}%` }, place)),
    div("rounds", review.hands.map(round)),
    div("dots"),
  );
  // The dots are spaced in pixels, so they wait until the plot has its size.
  const isRated = !practice && !review.self_review && Number.isFinite(rating);
  fill(
    "course",
    isRated && div("rating", html("b", {}, Math.round(rating)), span("label", _("rating"))),
    div("account", practice ? html("h2", {}, _("Questions")) : legend(account)),
    plot,
  );
  const dots = spaced(course, byId("plot").getBoundingClientRect());
  fill(byId("plot").lastChild, dots.map((each) => dot(each, jump)));
}

const nearest = (list, distance) => list.toSorted((a, b) => distance(a) - distance(b))[0];

function legend({ start, end, cost, luck }) {
  const { final_scores: isOver, self_review: isOwn } = view.review;
  const amount = html("b", {}, places(Math.abs(luck)));
  return [
    html("h2", {}, _("Expected place {start} → {end}", { start: places(start), end: isOver ? end : places(end) })),
    !isOwn && [
      html("p", { class: "spent" }, _("Decisions cost {amount}", { amount: html("b", {}, places(cost)) })),
      html("p", { class: "luck" }, luck < 0 ? _("Luck alone gave {amount}", { amount }) : _("Luck alone took {amount}", { amount })),
    ],
  ];
}

function lines(course, account) {
  // A hand's result shows where it ends, though it is first valued at the next decision.
  const corners = course.flatMap(({ x, hand, before, cost, spent }, at) => {
    const last = course[at - 1];
    const arrival = hand > last?.hand ? [[hand - 0.02, last.before + last.cost, spent], [hand, before, spent]] : [];
    return [...arrival, [x, before, spent], [x, before + cost, spent + cost]];
  });
  const count = view.review.hands.length;
  corners.push([count - 0.02, corners.at(-1)[1], account.cost], [count, account.end, account.cost]);
  const flawless = corners.map(([x, place, spent]) => [x, place - spent]);
  return [
    !view.review.self_review && [
      svg("polygon", { points: polyline([...corners, ...flawless.toReversed()]) }),
      svg("polyline", { class: "flawless", points: polyline(flawless) }),
    ],
    svg("polyline", { class: "actual", points: polyline(corners) }),
  ];
}

// The listed mistakes, in pixels. One that would touch another moves to the nearest free spot.
function spaced(course, { width, height }) {
  const steps = [0, -1, 1, -2, 2, -3, 3, -4, 4].map((count) => count * DOT_SPACING);
  const shifts = steps.flatMap((dx) => steps.map((dy) => ({ dx, dy }))).sort((a, b) => Math.hypot(1.5 * a.dx, a.dy) - Math.hypot(1.5 * b.dx, b.dy));
  const dots = [];
  for (const { hand, step, cost } of listed()) {
    const point = course.find((each) => each.hand === hand && each.step === step);
    const [x, y] = [(across(point.x) * width) / 100, ((view.practice ? 50 : down(point.before + cost)) * height) / 100];
    const isFree = ({ dx, dy }) =>
      x + dx >= 0 && x + dx <= width && y + dy >= 0 && y + dy <= height && dots.every((dot) => Math.hypot(dot.x - x - dx, dot.y - y - dy) > DOT_SPACING - 1);
    const { dx, dy } = shifts.find(isFree) ?? shifts[0];
    dots.push({ hand, step, cost, x: x + dx, y: y + dy, dx, dy });
  }
  return dots;
}

function dot({ hand, step, cost, x, y, dx, dy }, jump) {
  const { practice, seat } = view;
  const where = `${handName(dealOf(hand))}, ${_("turn {turn}", { turn: decisionAt({ hand, step, seat }).turn })}`;
  const label = practice ? where : `${where}: ${_("Costs {cost}", { cost: places(cost) })}`;
  const at = `left:${x}px;top:${y}px`;
  const onclick = (event) => {
    event.stopPropagation();
    jump({ hand, step });
  };
  return [
    (dx !== 0 || dy !== 0) && html("i", { class: "stem", style: `${at};width:${Math.hypot(dx, dy)}px;rotate:${Math.atan2(-dy, -dx)}rad` }),
    html("button", {
      class: ["dot", practice ? "question" : sizeOf(cost)],
      style: `${at};--size:${practice ? 11 : Math.min(8 + 30 * cost, 16)}px`,
      title: label,
      "aria-label": label,
      tabindex: -1,
      onclick,
    }),
  ];
}

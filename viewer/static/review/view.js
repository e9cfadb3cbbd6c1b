// What the reader is looking at, and the link that says so.

import { byId } from "../dom.js";
import { isResult, positionAt } from "../position.js";
import { COSTLY, NEAR_TIE, shownCost } from "../terms.js";
import { answerAt } from "./practice.js";

const OPENING_MISTAKES = 3;
const SHOWN_DISAGREEMENTS = 10;

// From `render_page`: `practice`, `links` and `ratings`.
export const settings = JSON.parse(byId("settings").textContent);

export const view = {
  review: null,
  // Live only: the game's id, and whether to keep up with it.
  game: null,
  follow: false,
  hand: 0,
  step: 0,
  seat: 0,
  reveal: false,
  practice: false,
  // The list: its smallest cost if the reader chose one, its order, and the entry last opened.
  least: null,
  byTurn: false,
  visited: null,
  // The tile and the candidate that were clicked in this position.
  selected: {},
};

export const stepsOf = (hand) => view.review.hands[hand].steps;
export const dealOf = (hand) => stepsOf(hand)[0].event;
export const lastPlace = ({ hands }) => ({ hand: hands.length - 1, step: hands.at(-1).steps.length - 1 });
export const clamp = (value, highest) => Math.max(0, Math.min(Math.trunc(value) || 0, highest));
export const placeKey = ({ hand, step, seat }) => `${view.game} ${hand} ${step} ${seat}`;
export const ofSeat = (list = []) => list.filter((each) => each.seat === view.seat);
export const hasCosts = () => view.review.summary.seats.some(({ placement }) => placement);
export const decisionAt = ({ hand, step, seat }) => stepsOf(hand)[step].readings[seat]?.decision;
export const mistakesFrom = (least) => ofSeat(view.review.summary.mistakes).filter(({ cost }) => shownCost(cost) >= least);

// Until the filter is touched: the costly mistakes, or all of them if those are very few.
export const leastCost = () => view.least ?? (mistakesFrom(COSTLY).length >= OPENING_MISTAKES ? COSTLY : NEAR_TIE);

// The mistakes that pass the filter; or, from a bundle without values, the largest disagreements.
export function listed() {
  const { self_review: isOwn, summary } = view.review;
  if (isOwn) return [];
  const list = hasCosts() ? mistakesFrom(leastCost()) : ofSeat(summary.disagreements).slice(0, SHOWN_DISAGREEMENTS);
  return view.byTurn ? list.sort((a, b) => a.hand - b.hand || a.step - b.step) : list;
}

// The position in view, with what the review says of it.
export function scene() {
  const { review, hand, step, seat, reveal, practice, selected } = view;
  const steps = stepsOf(hand);
  // A riichi and its discard are one decision, which stays in view until the tile is out.
  const declaredAt = practice ? null : steps[step].readings[seat]?.declared_at;
  const decision = decisionAt({ hand, step: declaredAt ?? step, seat });
  const answer = practice ? answerAt(view, decision) : undefined;
  // A seat is read when it has something to do; in between, its last reading stands.
  const readAt = steps.findLastIndex(({ readings }, at) => at <= step && readings[seat]);
  const isOver = hand === review.hands.length - 1 && isResult(steps[step]);
  return {
    ...positionAt(steps, step, { seat, names: review.names, reveal }),
    review,
    steps,
    step,
    reveal,
    practice,
    decision,
    answer,
    picked: selected.candidate ?? answer,
    asking: Boolean(practice && decision && answer === undefined),
    // Practice shows no figure before an answer, nor an old one that would give away the next.
    reading: practice && answer === undefined ? null : steps[declaredAt ?? readAt]?.readings[seat],
    fresh: readAt === step,
    finalScores: isOver ? review.final_scores : null,
  };
}

export function linkTo(place = {}) {
  const { game, follow, hand, step, seat, reveal, practice, least, byTurn } = { ...view, ...place };
  const extras = [game && `game=${game}`, reveal && "reveal", practice && "practice", least && `least=${least}`, byTurn && "order=game", follow && "follow"];
  return [`#hand=${hand}&step=${step}&seat=${seat}`, ...extras.filter(Boolean)].join("&");
}

// `link` is a fragment's URLSearchParams. One that names no position opens on the seat's largest mistake.
export function linkedView(link) {
  const { review } = view;
  const seat = clamp(link.get("seat") ?? review.seat, 3);
  const ranked = review.self_review || link.has("hand") || link.has("step") ? [] : review.summary[hasCosts() ? "mistakes" : "disagreements"];
  const largest = ranked.find((each) => each.seat === seat);
  const hand = clamp(link.get("hand") ?? largest?.hand, review.hands.length - 1);
  return {
    hand,
    step: link.get("step") ?? largest?.step ?? stepsOf(hand).findIndex(({ readings }) => readings[seat]?.decision),
    seat,
    reveal: link.has("reveal"),
    practice: link.has("practice"),
    least: Number(link.get("least")) > 0 ? Number(link.get("least")) : null,
    byTurn: link.get("order") === "game",
  };
}

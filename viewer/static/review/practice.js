// The answers given in practice. They last as long as the tab, through reloads.

import { stored } from "../dom.js";

const DOUBLE_TAP = { milliseconds: 500, pixels: 30 };
const answers = stored.get("sessionStorage", "answers") ?? {};

// A hand is known by its deal, and an answer by its move, so both outlast a new analysis.
const keyOf = ({ review, hand, step, seat }) => `${review.hands[hand].steps[0].event.tehais[seat].join("")} ${hand} ${step} ${seat}`;
const moveOf = ({ move, discard }) => JSON.stringify([move, move.type === "reach" && discard]);

// The index of the candidate that was the answer at a place, if there is one.
export function answerAt(place, decision) {
  const answer = answers[keyOf(place)];
  const at = answer ? decision?.candidates.findIndex((each) => moveOf(each) === answer) : -1;
  return at >= 0 ? at : undefined;
}

// Without a candidate, the question is open again.
export function setAnswer(place, candidate) {
  answers[keyOf(place)] = candidate && moveOf(candidate);
  stored.set("sessionStorage", "answers", answers);
}

let latest = null;
let answering = null;

// An answer redraws the page, so the second half of a double tap would land on something else.
export const ignoreSecondTap = () => (answering = latest);

function screenClick(event) {
  const first = answering;
  [latest, answering] = [event, null];
  if (!first?.detail || !event.detail || event.timeStamp - first.timeStamp > DOUBLE_TAP.milliseconds) return;
  if (Math.hypot(event.clientX - first.clientX, event.clientY - first.clientY) > DOUBLE_TAP.pixels) return;
  event.stopPropagation();
  event.preventDefault();
}

addEventListener("click", screenClick, { capture: true });

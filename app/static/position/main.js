// The position editor's page: each edit goes into the address, and to the server for its answer.

import { advice, costBadge, costUnder, nameOfMove } from "/static/play/advice.js";
import { failure, request } from "/static/requests.js";
import { byId, fill, html, span } from "/viewer/dom.js";
import { drawTable, ownHand, roundInfo } from "/viewer/table.js";
import { SIDES } from "/viewer/terms.js";
import { _ } from "/viewer/words.js";
import { activeTitle, buildForm, form, load, showTiles, typed } from "./form.js";

const EXAMPLE = "hand=3456m+3405p+22678s+C&indicator=1s&turn=7";

let verdict = null;
let picked = 0;
let asking = false;

// One request at a time. An answer to anything but the latest edit is dropped, and asked for again.
async function ask() {
  if (asking) return;
  asking = true;
  form.setAttribute("aria-busy", true);
  let query, answer;
  while (query !== String(typed())) {
    query = String(typed());
    history.replaceState(null, "", `?${query || "hand="}`);
    answer = await request(`/position/answer?${query}`).then(
      (response) => response.json(),
      (error) => ({ failed: error.message }),
    );
  }
  [verdict, picked, asking] = [answer, 0, false];
  showTiles(verdict.tiles);
  draw();
  form.setAttribute("aria-busy", false);
}

function pick(at) {
  if (at >= 0) picked = at;
  draw();
}

function draw() {
  const { picture, moves, notes, made_up: madeUp, impossible, failed } = verdict;
  drawTarget();
  drawWayBack();
  byId("picture").hidden = !picture;
  if (failed) return fill("answer", failure(failed));
  if (!typed().has("hand")) return fill("answer", html("p", { class: "muted" }, _("Click tiles or type them. The answer appears once the hand is whole.")));
  if (impossible) return fill("answer", html("h2", {}, _("No answer yet")), html("p", { id: "why", class: "notice", role: "alert" }, impossible));
  form.elements.turn.placeholder = verdict.turn;
  SIDES.forEach((side, offset) => (form.elements[`${side}-score`].placeholder = picture.scores[(picture.seat + offset) % 4]));
  drawTable(byId("table"), picture);
  fill("round", roundInfo(picture));
  const pickTile = (name) => pick(moves.findIndex(({ move, discard }) => (discard ?? move.pai) === name));
  fill("hand", ownHand(picture, { pick: pickTile, below: costUnder(moves, ["dahai", "reach"]) }));
  fill(
    "answer",
    advice(moves, { seat: picture.seat, picked, pick, notes }),
    html("ul", { class: "label" }, madeUp.map((each) => html("li", {}, each))),
  );
}

// Over the tiles: where a click goes and, since a phone shows little else, the best move.
function drawTarget() {
  const best = verdict?.moves?.[0];
  const outcome = best ? [nameOfMove(best, verdict.picture.seat), costBadge(best, true)] : typed().has("hand") && span("cut", verdict?.impossible);
  fill("target", span("label", _("Add to: {field}", { field: activeTitle() })), html("a", { id: "outcome", href: "#answer" }, outcome));
}

function drawWayBack() {
  const [, game, hand, step, seat] = /^(\d+)\.(\d+)\.(\d+)\.(\d)$/.exec(form.elements.review.value) ?? [];
  byId("back").hidden = !game;
  byId("back").href = `/games/${game}#hand=${hand}&step=${step}&seat=${seat}`;
}

byId("table").onclick = ({ target, pointerType }) => {
  const zone = form.querySelector(`[data-field=${target.closest("[data-side]")?.dataset.side}-river]`);
  zone?.onclick({ pointerType });
  zone?.scrollIntoView({ block: "nearest" });
};
buildForm(ask, drawTarget);
load(new URLSearchParams(location.search || EXAMPLE));
ask();

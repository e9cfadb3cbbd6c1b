// A drill: fetches a card, has it asked and explained, and moves on.

import { byId, div, fill, html } from "/viewer/dom.js";
import { playersAfter, positionAt } from "/viewer/position.js";
import { drawTable, ownHand, roundInfo } from "/viewer/table.js";
import { _, pgettext } from "/viewer/words.js";
import { ASKS } from "./drill-cards.js";
import { failure, post, request } from "./requests.js";

const tally = { answers: 0, correct: 0, due: 0, new: 0 };
let isBusy = false;

// One request at a time, so that a double click answers once and skips no card.
async function attempt(action) {
  if (isBusy) return;
  isBusy = true;
  try {
    await action();
  } catch (error) {
    fill("card", failure(error.message), button(_("Try again"), () => attempt(nextCard), { class: "button primary" }));
  } finally {
    isBusy = false;
  }
}

const button = (label, onclick, attributes) => html("button", { class: "button", onclick, ...attributes }, label);

function showCounts() {
  const left = _("{due} due, {new} new", tally);
  fill("counts", left, tally.answers > 0 && [" · ", _("{right} right of {count}", { right: tally.correct, count: tally.answers })]);
}

function show(position, { hand, panel }, opponent) {
  drawTable(byId("table"), position);
  byId("table").querySelector(`[data-seat="${opponent}"]`)?.classList.add("asked");
  fill("round", roundInfo(position));
  fill("hand", ownHand(position, { above: () => div("over"), below: () => div("under"), allowed: () => false, ...hand }));
  byId("hand").classList.toggle("still", !hand?.pick);
  fill("card", panel);
}

async function nextCard() {
  const { card, next_due: nextDue, ...counts } = await (await request(`${location.pathname}/next${location.search}`)).json();
  Object.assign(tally, counts);
  showCounts();
  byId("felt").hidden = !card;
  byId("card").dataset.card = card?.id ?? "";
  if (card) ask(card);
  else finish(nextDue);
  scrollTo(0, 0);
  byId("card").focus({ preventScroll: true });
}

function ask(card) {
  const position = positionAt(card.steps, card.steps.length - 1, { seat: card.seat });
  const answer = (fields, picked) => attempt(() => explain(card, position, fields, picked));
  const draw = (question) => show(position, question, card.opponent);
  draw(ASKS[card.asks].question(card, position, answer, draw));
}

async function explain(card, position, fields, picked) {
  const result = await (await request(`/drills/cards/${card.id}/answer`, { method: "POST", body: new URLSearchParams(fields) })).json();
  tally.answers += 1;
  tally.correct += result.correct;
  showCounts();
  const players = playersAfter(result.events).map((player, seat) => ({ ...player, open: seat === card.opponent }));
  const { hand, panel } = ASKS[card.asks].explanation(card, position, result, picked);
  const retire = () => post(`/drills/cards/${card.id}/retire`).then(nextCard);
  const frame = [
    html("h2", { id: "verdict", class: result.correct ? "right" : "wrong" }, result.correct ? pgettext("answer", "Right") : _("Wrong"), html("span", { class: "label" }, result.kind)),
    panel,
    html("p", { class: "label" }, _("This card comes back {when}.", { when: result.due })),
    div(
      "row actions",
      button(_("Next card"), () => attempt(nextCard), { id: "next", class: "button primary" }),
      html("a", { id: "in-review", class: "button", href: result.link }, _("See the game")),
      button(_("Retire"), () => attempt(retire), { id: "retire", class: "button quiet", title: _("Never ask this again") }),
    ),
  ];
  show({ ...position, players }, { hand, panel: frame }, card.opponent);
  byId("next").focus({ preventScroll: true });
}

function finish(nextDue) {
  fill(
    "card",
    html("h2", { id: "finished" }, _("That is all for now")),
    html("p", { class: "muted" }, nextDue ? _("Nothing is due. The next card comes back {when}.", { when: nextDue }) : _("There are no cards yet.")),
    html("a", { class: "button primary", href: "/drills" }, _("Back to the drills")),
  );
}

// The arrow keys go through whatever can be picked.
document.onkeydown = (event) => {
  const row = document.activeElement.closest(".palette") ? 9 : 0;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -row, ArrowDown: row }[event.key];
  const choices = [...document.querySelectorAll(":is(#hand, .answers, .palette) button:enabled")];
  if (!step || event.altKey || event.metaKey || event.target.id === "kind" || choices.length === 0) return;
  event.preventDefault();
  const at = choices.indexOf(document.activeElement);
  choices.at(at < 0 ? Math.min(step, 0) : (at + step) % choices.length).focus();
};

byId("kind").onchange = ({ target }) => {
  history.replaceState(null, "", target.value ? `?kind=${target.value}` : location.pathname);
  attempt(nextCard);
};

attempt(nextCard);

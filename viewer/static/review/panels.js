// The game as a whole: the list of mistakes, the seat's totals, its hands and deal-ins, and the standings.

import { factMarks } from "../comparison.js";
import { div, fill, html, present, span, titleRow } from "../dom.js";
import { byScore, leftoverSticks } from "../result.js";
import { COSTLY, KIND_NAMES, NEAR_TIE, SEVERE, figure, handName, meter, moveLabel, percent, places, playerName, points, signed, sizeBadge } from "../terms.js";
import { tile } from "../tiles.js";
import { _, ngettext } from "../words.js";
import { bestOf, candidateAt } from "./decision.js";
import { answerAt } from "./practice.js";
import { dealOf, decisionAt, hasCosts, leastCost, linkTo, listed, mistakesFrom, ofSeat, placeKey, settings, view } from "./view.js";

const DECISION_NAMES = { discard: _("discards"), riichi: _("riichi"), call: _("calls"), win: _("wins") };
const PLAYER_NAMES = { phoenix: _("Phoenix players"), advanced: _("advanced bot"), amateur: _("amateur bot"), novice: _("novice bot"), greedy: _("greedy bot") };

export function drawPanels(act) {
  const { review, seat, practice } = view;
  const isOn = review.analysed.includes(seat);
  const isJudged = isOn && !review.self_review;
  const link = ({ hand, step }, attributes, ...children) => {
    const onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      act.jump({ hand, step });
    };
    return html("a", { href: linkTo({ hand, step, follow: false }), onclick, ...attributes }, children);
  };
  const entry = (place, isCurrent, ...children) => {
    const turn = decisionAt(place)?.turn;
    const when = span("label when", handName(dealOf(place.hand)), turn && span("", _("turn {turn}", { turn })));
    return link(place, { class: ["jump", isCurrent && "current"], "aria-current": isCurrent }, when, children);
  };
  fill("mistakes", isJudged && mistakeList(entry, act));
  // In practice these would tell what the questions cost, and how they turned out.
  fill("facts", isJudged && !practice && factList(entry));
  fill("summary", isJudged && !practice && seatSummary());
  fill("hands", isJudged && !practice && handTable(link));
  fill("deal-ins", isOn && !practice && dealInList(entry));
  fill("standings", !practice && standings());
}

const isInView = (place) => placeKey(place) === placeKey(view);
const label = ({ move, discard }) => moveLabel(move, view.seat, move.type === "reach" && discard);

function versus(place) {
  const decision = decisionAt(place);
  return span("versus", label(candidateAt(decision, decision.played)), span("label", "→"), label(decision.candidates[bestOf(decision, view.review)]));
}

function mistakeList(entry, act) {
  const { review, practice, byTurn } = view;
  const valued = hasCosts();
  const chip = (isOn, change, ...text) => html("button", { class: "chip", "aria-pressed": isOn, onclick: () => act.show(change) }, text);
  const filter = (least) => chip(leastCost() === least, { least }, `≥ ${places(least)} `, span("label", mistakesFrom(least).length));
  const question = (each) => {
    const decision = decisionAt(each);
    const at = answerAt({ review, ...each }, decision);
    if (at === undefined) return span("versus", _("What would you do?"));
    const answer = decision.candidates[at];
    return [span("versus", _("You:"), label(answer)), valued && (at === 0 ? span("size best", places(0)) : sizeBadge(answer.cost))];
  };
  const mistake = (each) => [
    versus(each),
    valued
      ? span("sized", sizeBadge(each.cost), span("label", KIND_NAMES[each.cost_kind]))
      : html("b", {}, each.cost === null ? percent(each.gap) : places(each.cost)),
  ];
  const entries = listed().map((each) => entry(each, placeKey(each) === view.visited, practice ? question(each) : mistake(each)));
  const count = mistakesFrom(0).length;
  const none = count ? _("None this large; {count} smaller.", { count }) : _("None.");
  const measure = review.objective ? _("Cost by {objective}", review) : _("Cost");
  return [
    html("h2", {}, valued ? _("Mistakes") : _("Largest disagreements"), chip(byTurn, { byTurn: !byTurn }, _("In game order"))),
    valued
      ? html("div", { id: "filter", class: "chips", role: "group", "aria-label": _("Smallest cost shown") }, span("label", measure), [NEAR_TIE, COSTLY, SEVERE].map(filter))
      : html("p", { class: "label" }, _("This bundle gives no costs, so these are ranked by how sure the bot is.")),
    entries.length ? div("list", entries) : html("p", { class: "label" }, none),
  ];
}

function factList(entry) {
  const entries = ofSeat(view.review.summary.facts).map((each) => entry(each, isInView(each), versus(each), span("sized", factMarks(each))));
  return entries.length > 0 && [html("h2", {}, _("Cheap, but worth a look")), div("list", entries)];
}

function dealInList(entry) {
  const { review, seat } = view;
  const dealIn = (each) => {
    const decision = decisionAt(each);
    const bot = decision?.candidates[decision.bot];
    const paid = each.paid ?? each.points;
    const values = { tile: tile(each.tile), player: playerName(review, each.winner) };
    return entry(
      each,
      isInView(each),
      span("move", each.riichi ? _("Riichi {tile} to {player}", values) : _("{tile} to {player}", values)),
      html("b", {}, paid && signed(-paid)),
      span(
        "label note",
        _("Visible then: {chance} to this player, {risk} to anyone.", { chance: percent(each.chance, 1), risk: percent(each.risk, 1) }),
        " ",
        bot ? span("move", _("Safest {tile} {risk}.", { tile: tile(each.safest.tile), risk: percent(each.safest.risk, 1) })) : _("There was no other move."),
        bot && !review.self_review && [" ", _("Bot: {move}", { move: moveLabel(bot.move, seat, bot.discard) })],
      ),
    );
  };
  const entries = ofSeat(review.summary.deal_ins).map(dealIn);
  return [html("h2", {}, _("Deal-ins")), entries.length ? div("list", entries) : html("p", { class: "label" }, _("None."))];
}

const cells = (figures) => present(figures).map((each) => html("td", {}, each));

function handTable(link) {
  const { hands, placement } = view.review.summary.seats[view.seat];
  if (!hands || !placement) return null;
  const row = ({ cost, rating, mistakes, points: change }, hand) => {
    const worst = mistakesFrom(0).find((each) => each.hand === hand) ?? { hand, step: 0 };
    const figures = [change === null ? "–" : signed(change), mistakes, places(cost), rating === null ? "–" : Math.round(rating)];
    return html("tr", { class: hand === view.hand && "current" }, html("th", {}, link(worst, {}, handName(dealOf(hand)))), cells(figures));
  };
  return [html("h2", {}, _("Hand by hand")), html("table", {}, titleRow([_("Hand"), _("Points"), _("Mistakes"), _("Cost"), _("Rating")]), hands.map(row))];
}

function standings() {
  const { names, hands, summary, final_scores: finalScores, self_review: isOwn } = view.review;
  const last = { ...hands.at(-1).steps.at(-1), names };
  const scores = finalScores ?? last.scores;
  const valued = hasCosts();
  const row = (seat) => {
    const { wins, deal_ins: dealIns, agreement, placement, rating } = summary.seats[seat];
    const marks = valued ? [placement ? places(placement.cost) : "–", Number.isFinite(rating) ? Math.round(rating) : "–"] : agreedShare(agreement);
    return html("tr", {}, html("th", {}, playerName(last, seat)), cells([points(scores[seat]), wins, dealIns, !isOwn && marks]));
  };
  const titles = [_("Player"), _("Score"), _("Wins"), _("Deal-ins"), !isOwn && (valued ? [_("Cost"), _("Rating")] : _("Agreed"))];
  return [
    html("h2", {}, finalScores ? _("Final standings") : _("Standings so far")),
    html("table", {}, titleRow(present(titles)), byScore(scores).map(row)),
    finalScores && leftoverSticks(last, finalScores),
  ];
}

function agreedShare(agreement) {
  const total = (field) => Object.values(agreement).reduce((sum, count) => sum + count[field], 0);
  return total("decisions") ? percent(total("agreed") / total("decisions")) : "–";
}

function usualRatings() {
  const ratings = Object.entries(settings.ratings)
    .sort((a, b) => b[1] - a[1])
    .map(([who, rating]) => `${PLAYER_NAMES[who] ?? who} ${Math.round(rating)}`);
  return html("p", { class: "label usual" }, _("Mean ratings by the packaged bundle: {ratings}.", { ratings: ratings.join(_(", ")) }));
}

function seatSummary() {
  const { review, seat } = view;
  const { agreement, expected_loss: loss, riichi, calls, placement, rating } = review.summary.seats[seat];
  const agreed = Object.entries(agreement).map(([kind, count]) => `${DECISION_NAMES[kind]} ${count.agreed}/${count.decisions}`);
  if (!agreed.length) return null;
  const kinds = Object.entries(placement?.kinds ?? {}).sort((a, b) => b[1] - a[1]);
  const row = ([kind, cost]) =>
    html("tr", {}, html("th", {}, KIND_NAMES[kind]), html("td", { class: "share" }, meter(cost / (kinds[0][1] || 1)), places(cost)));
  return [
    html("h2", {}, playerName(review, seat), span("label", _("beside the {bot} bot", review))),
    div(
      "figures",
      Number.isFinite(rating) && figure(Math.round(rating), _("rating")),
      figure(agreedShare(agreement), _("same move")),
      figure(points(loss.played), _("points risked")),
      figure(points(loss.bot), _("by the bot")),
    ),
    Number.isFinite(rating) && !review.objective && usualRatings(),
    placement && html("table", {}, titleRow([_("Kind of decision"), _("Cost, with near-ties")]), kinds.map(row)),
    html(
      "p",
      { class: "label" },
      _("Agreed: {counts}.", { counts: agreed.join(_(", ")) }),
      " ",
      ngettext("Made {riichi} riichi and {count} call.", "Made {riichi} riichi and {count} calls.", calls, { riichi }),
    ),
  ];
}

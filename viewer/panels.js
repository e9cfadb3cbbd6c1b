// The game as a whole: the list of mistakes, the seat's totals, its deal-ins and the standings.

const SHOWN_DISAGREEMENTS = 10;
const COSTLY = 0.05;
const SEVERE = 0.1;
const KIND_NAMES = {
  efficiency: "Efficiency",
  push_fold: "Push or fold",
  safe_tile: "Safe tile",
  riichi: "Riichi",
  calls: "Calls",
  last_hands: "Last hands",
};

const sizeOf = (cost, review) => (cost >= SEVERE ? "severe" : cost >= COSTLY ? "costly" : cost >= review.near_tie ? "small" : "tie");
const ofSeat = (list, seat) => list.filter((each) => each.seat === seat);
const hasCosts = (review) => review.summary.seats.some(({ placement }) => placement);
const decisionAt = (review, { hand, step, seat }) => review.hands[hand].steps[step].readings[seat].decision;

// The mistakes that pass the filter; or, from a bundle without values, the largest disagreements.
function listOf(review, { seat, least, byTurn }) {
  if (review.self_review) return [];
  const list = hasCosts(review)
    ? ofSeat(review.summary.mistakes, seat).filter(({ cost }) => cost >= least)
    : ofSeat(review.summary.disagreements, seat).slice(0, SHOWN_DISAGREEMENTS);
  return byTurn ? list.sort((a, b) => a.hand - b.hand || a.step - b.step) : list;
}

function drawGame(review, view, listed, act) {
  const isOn = review.analysed.includes(view.seat);
  const link = (each, isCurrent, ...children) =>
    html(
      "a",
      { class: ["jump", isCurrent && "current"], href: linkTo(each), "aria-current": isCurrent, onclick: (event) => act.follow(event, each) },
      span("label when", review.hands[each.hand].name, each.turn && span("", `turn ${each.turn}`)),
      children,
    );
  fill("mistakes", isOn && !review.self_review && mistakeList(review, view, listed, link, act));
  fill("summary", isOn && !review.self_review && seatSummary(review, view.seat));
  fill("deal-ins", isOn && !view.practice && dealInList(review, view, link));
  fill("standings", standings(review));
}

function mistakeList(review, view, listed, link, act) {
  const { seat, practice } = view;
  const valued = hasCosts(review);
  const all = ofSeat(review.summary.mistakes, seat);
  const chip = (isOn, change, ...label) => html("button", { class: "chip", "aria-pressed": isOn, onclick: () => act.show(change) }, label);
  const filter = (least) => chip(view.least === least, { least }, `≥ ${places(least)} `, span("label", all.filter(({ cost }) => cost >= least).length));
  const entry = (each) => {
    const decision = decisionAt(review, each);
    const isCurrent = placeKey(each) === view.visited;
    const [played, best] = [candidateAt(decision, decision.played), decision.candidates[valued ? 0 : decision.bot]];
    const label = ({ move, discard }) => moveLabel(move, seat, move.type === "reach" && discard);
    if (practice) {
      const answer = decision.candidates[answers.get(placeKey(each))];
      const size = answer && valued && span(["size", answer === best ? "best" : sizeOf(answer.cost, review)], places(answer.cost));
      return link({ turn: decision.turn, ...each }, isCurrent, span("versus", answer ? ["You:", label(answer)] : "What would you do?"), size);
    }
    return link(
      { turn: decision.turn, ...each },
      isCurrent,
      span("versus", label(played), span("label", "→"), label(best)),
      valued
        ? span("sized", span(["size", sizeOf(each.cost, review)], places(each.cost)), span("label", KIND_NAMES[each.cost_kind]))
        : html("b", {}, each.cost === null ? percent(each.gap) : `${each.cost.toFixed(2)} place`),
    );
  };
  const none = all.length ? `None this large; ${all.length} smaller.` : "None.";
  return [
    html("h2", {}, valued ? "Mistakes" : "Largest disagreements", chip(view.byTurn, { byTurn: !view.byTurn }, "In game order")),
    valued
      ? html("div", { id: "filter", class: "chips", role: "group", "aria-label": "Smallest cost shown" }, span("label", review.objective ? `Cost by ${review.objective}` : "Cost"), [review.near_tie, COSTLY, SEVERE].map(filter))
      : html("p", { class: "label" }, "This bundle gives no costs, so these are ranked by how sure the bot is."),
    listed.length ? div("list", listed.map(entry)) : html("p", { class: "label" }, none),
  ];
}

function dealInList(review, view, link) {
  const entry = (each) => {
    const decision = decisionAt(review, each);
    const bot = decision?.candidates[decision.bot];
    const paid = each.paid ?? each.points;
    return link(
      each,
      each.hand === view.hand && each.step === view.step,
      span("move", tile(each.tile), "to", playerName(review, each.winner)),
      html("b", {}, paid && signed(-paid)),
      span(
        "label note",
        `Visible then: ${percent(each.chance, 1)} to this player, ${percent(each.risk, 1)} to anyone. `,
        bot ? span("move", "Safest", tile(each.safest.tile), `${percent(each.safest.risk, 1)}.`) : "There was no other move.",
        bot && !review.self_review && [" Bot: ", moveLabel(bot.move, view.seat, bot.discard)],
      ),
    );
  };
  const entries = ofSeat(review.summary.deal_ins, view.seat).map(entry);
  return [html("h2", {}, "Deal-ins"), entries.length ? div("list", entries) : html("p", { class: "label" }, "None.")];
}

function standings(review) {
  const scores = review.final_scores ?? review.hands.at(-1).steps.at(-1).scores;
  const [compared, valued] = [!review.self_review, hasCosts(review)];
  const row = (index) => {
    const { wins, deal_ins, agreement, placement } = review.summary.seats[index];
    const mark = valued ? (placement ? places(placement.cost) : "–") : agreedShare(Object.values(agreement));
    const cells = present([points(scores[index]), wins, deal_ins, compared && mark]);
    return html("tr", {}, html("th", {}, playerName(review, index)), cells.map((cell) => html("td", {}, cell)));
  };
  return [
    html("h2", {}, review.final_scores ? "Final standings" : "Standings so far"),
    html(
      "table",
      {},
      titleRow(present(["Player", "Score", "Wins", "Deal-ins", compared && (valued ? "Cost" : "Agreed")])),
      [0, 1, 2, 3].sort((a, b) => scores[b] - scores[a]).map(row),
    ),
  ];
}

const total = (counts, field) => counts.reduce((sum, count) => sum + count[field], 0);
const agreedShare = (counts) =>
  counts.length ? percent(total(counts, "agreed") / total(counts, "decisions")) : "–";

function seatSummary(review, seat) {
  const { agreement, expected_loss: loss, riichi, calls, placement } = review.summary.seats[seat];
  const figure = (value, label) => div("", html("b", {}, value), span("label", label));
  const agreed = Object.entries(agreement).map(([kind, count]) => `${kind} ${count.agreed}/${count.decisions}`);
  const kinds = Object.entries(placement?.kinds ?? {}).sort((a, b) => b[1] - a[1]);
  const row = ([kind, cost]) =>
    html("tr", {}, html("th", {}, KIND_NAMES[kind]), html("td", { class: "share" }, meter(cost / (kinds[0][1] || 1)), places(cost)));
  return (
    agreed.length > 0 && [
      html("h2", {}, playerName(review, seat), span("label", `beside the ${review.bot} bot`)),
      placement && html("table", {}, titleRow(["Kind of decision", "Cost, with near-ties"]), kinds.map(row)),
      div(
        "figures",
        figure(agreedShare(Object.values(agreement)), "same move"),
        figure(points(loss.played), "points risked"),
        figure(points(loss.bot), "by the bot"),
      ),
      html("p", { class: "label" }, `Agreed: ${agreed.join(", ")}. Made ${riichi} riichi and ${calls} call${calls === 1 ? "" : "s"}.`),
    ]
  );
}

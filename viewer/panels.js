// The side panels: the decision in view, and the game as a whole.

const SHOWN_CANDIDATES = 4;
const SHOWN_DISAGREEMENTS = 10;

function drawDecision(position) {
  const { reading, fresh, seat, review } = position;
  const decision = fresh && reading.decision;
  const heading = html("h2", { class: "event" }, narration(position));
  // On a narrow screen this panel is out of sight, so the two choices are put on the table too.
  const choice = (which, label) =>
    decision[which] !== null && [span(["mark", which], label), moveLabel(decision.candidates[decision[which]].move, seat)];
  fill("verdict", decision && [choice("played", "Played"), choice("bot", "Bot")]);
  if (!decision) {
    const unread = ["Only ", playerName(review, review.analysed[0]), " was analysed."];
    const note = !reading ? unread : !fresh && "The faded figures are from this seat's last turn.";
    return fill("decision", heading, note && html("p", { class: "label" }, note));
  }
  const { candidates, bot, played } = decision;
  const searched = candidates.some(({ placement }) => placement !== null);
  const row = ({ move, preference, placement }, at) => {
    if (at >= SHOWN_CANDIDATES && at !== bot && at !== played && placement === null) return null;
    const facts = move.type === "dahai" && reading.tiles[move.pai];
    return html(
      "tr",
      {},
      html("th", {}, moveLabel(move, seat)),
      html("td", { class: "who" }, at === bot && span("mark bot", "Bot"), at === played && span("mark played", "Played")),
      html("td", { class: "share" }, meter(preference), percent(preference)),
      html("td", {}, facts && percent(facts.risk, 1)),
      searched && html("td", { class: "placement" }, placement?.toFixed(2)),
    );
  };
  const titles = present(["Move", " ", "Preference", "Risk", searched && "Place"]);
  fill("decision", heading, html("table", {}, titleRow(titles), candidates.map(row)));
}

const titleRow = (titles) => html("tr", { class: "label" }, titles.map((each) => html("td", {}, each)));

function narration({ event, review, seat, reveal, name }) {
  if (event.type === "start_kyoku") return `${name} is dealt`;
  if (event.type === "ryukyoku") return outcome(event);
  const verbs = { tsumo: "draws", dahai: "discards", reach: "declares riichi", hora: "wins" };
  const verb = verbs[event.type] ?? `calls ${CALL_NAMES[event.type].toLowerCase()}`;
  const secret = event.type === "tsumo" && event.actor !== seat && !reveal;
  return [playerName(review, event.actor), span("", verb), event.pai && !secret && tile(event.pai)];
}

function drawGame(review, seat, linkTo) {
  const { seats, deal_ins: dealIns, disagreements } = review.summary;
  const own = (list) => list.filter((each) => each.seat === seat);
  const link = (each, ...children) =>
    html("a", { class: "jump", href: linkTo(each) }, span("label when", review.hands[each.hand].name), children);
  const list = (id, title, items) =>
    fill(id, review.analysed.includes(seat) && [html("h2", {}, title), items.length ? items : html("p", { class: "label" }, "None.")]);

  drawSummary(review, seat);
  list(
    "deal-ins",
    "Deal-ins",
    own(dealIns).map((each) =>
      link(
        each,
        span("move", tile(each.tile), "to", playerName(review, each.winner)),
        html("b", {}, each.points && signed(-each.points)),
        span(
          "label note",
          `Visible then: ${percent(each.chance, 1)} to this player, ${percent(each.risk, 1)} to anyone. `,
          each.bot
            ? [span("move", "Safest", tile(each.safest.tile), `${percent(each.safest.risk, 1)}.`), " Bot: ", moveLabel(each.bot, seat)]
            : "There was no other move.",
        ),
      ),
    ),
  );
  list(
    "disagreements",
    "Largest disagreements",
    own(disagreements)
      .slice(0, SHOWN_DISAGREEMENTS)
      .map((each) =>
        link(
          each,
          span("versus", moveLabel(each.played, seat), span("label", "bot"), moveLabel(each.bot, seat)),
          html("b", {}, each.cost === null ? percent(each.gap) : `${each.cost.toFixed(2)} place`),
        ),
      ),
  );

  const scores = review.final_scores ?? review.hands.at(-1).steps.at(-1).scores;
  const standing = (index) => {
    const { wins, deal_ins, agreement } = seats[index];
    const cells = [points(scores[index]), wins, deal_ins, agreedShare(Object.values(agreement))];
    return html("tr", {}, html("th", {}, playerName(review, index)), cells.map((cell) => html("td", {}, cell)));
  };
  fill(
    "standings",
    html("h2", {}, review.final_scores ? "Final standings" : "Standings so far"),
    html(
      "table",
      {},
      titleRow(["Player", "Score", "Wins", "Deal-ins", "Agreed"]),
      [0, 1, 2, 3].sort((a, b) => scores[b] - scores[a]).map(standing),
    ),
  );
}

const total = (counts, field) => counts.reduce((sum, count) => sum + count[field], 0);
const agreedShare = (counts) =>
  counts.length ? percent(total(counts, "agreed") / total(counts, "decisions")) : "–";

function drawSummary(review, seat) {
  const { agreement, expected_loss: loss, riichi, calls } = review.summary.seats[seat];
  const figure = (value, label) => div("", html("b", {}, value), span("label", label));
  const kinds = Object.entries(agreement).map(([kind, count]) => `${kind} ${count.agreed}/${count.decisions}`);
  fill(
    "summary",
    kinds.length > 0 && [
      html("h2", {}, playerName(review, seat), span("label", `beside the ${review.bot} bot`)),
      div(
        "figures",
        figure(agreedShare(Object.values(agreement)), "same move"),
        figure(points(loss.played), "points risked"),
        figure(points(loss.bot), "by the bot"),
      ),
      html("p", { class: "label" }, `Agreed: ${kinds.join(", ")}. Made ${riichi} riichi and ${calls} call${calls === 1 ? "" : "s"}.`),
    ],
  );
}

// The seat's hand, with a column of figures over each tile, and one tile in detail.

const OPPONENT_ORDER = [3, 2, 1];
const SHORT_FACTS = { suji: "suji", "half-suji": "½", "no-chance": "NC", "one-chance": "OC" };

function drawHand(position, selected, select) {
  const { players, seat, reading, review, fresh, picked, practice } = position;
  const { held, drawn } = players[seat];
  const names = present([inOrder(held), drawn]);
  const decision = reading && position.decision;
  const valued = decision ? "cost" in decision.candidates[0] : hasCosts(review);
  const discardOf = (at, asPlayed) => {
    const { move, discard } = decision?.candidates[at] ? candidateAt(decision, at, asPlayed) : {};
    return move?.type === "dahai" ? move.pai : move?.type === "reach" ? discard : null;
  };
  const best = valued && !review.self_review ? 0 : decision?.bot;
  const [bot, played] = [discardOf(best, false), !review.self_review && discardOf(decision?.played, true)];
  const next = position.steps[position.step + 1]?.event;
  const copyOf = (name) => (name === drawn && next?.tsumogiri ? names.length - 1 : names.indexOf(name));
  const shown = reading && [selected, practice && discardOf(picked), played, bot, drawn].find((name) => names.includes(name));
  const doras = position.indicators.map(doraOf);

  const column = (name, at) =>
    html(
      "button",
      {
        class: ["column", drawn && at === held.length && "drawn", name === shown && at === copyOf(name) && "selected"],
        "data-tile": name,
        onclick: () => select(name),
      },
      figures(position, name, valued),
      span(["face", doras.includes(name.slice(0, 2)) && "is-dora"], tile(name)),
      span(
        "marks",
        name === played && at === copyOf(name) && span("mark played", "Cut"),
        name === bot && at === copyOf(name) && span("mark bot", valued && best === 0 ? "Best" : "Bot"),
      ),
    );
  const label = (side) =>
    span(
      "cell",
      span("arrow", ARROWS[side]),
      span("long", playerName(review, (seat + side) % 4), span("label", "deal-in %, loss")),
    );
  const labels = div(
    "labels",
    reading && [
      OPPONENT_ORDER.map(label),
      span("line", span("long", "Seen")),
      span("line", span("long", "Shanten · tiles")),
      span("line", span("long", "Preference")),
      valued && span("line", span("long", "Cost")),
    ],
    span("own", playerName(review, seat), span("label", WINDS[players[seat].wind], players[seat].riichi && " · Riichi")),
  );
  const { groups, width } = meldRow(players[seat].melds, seat);
  const box = { viewBox: `${-width} ${-2 * WIDTH} ${width} ${2 * WIDTH}`, preserveAspectRatio: "xMaxYMax" };
  const melds = width > 0 && svg("svg", { class: "melds", style: `--melds:${groups.length}`, ...box }, groups);
  byId("hand").classList.toggle("stale", !fresh);
  const caption = span("caption label", `Deal-in % by opponent, seen, shanten·tiles, preference %${valued ? ", cost" : ""}`);
  fill("hand", reading && caption, labels, names.map(column), melds);
  drawDetail(position, fresh && shown);
}

function figures({ reading, seat, fresh, decision, review }, name, valued) {
  if (!reading) return null;
  const facts = reading.tiles[name];
  if (!facts) return [OPPONENT_ORDER.map(() => span("cell")), span("line"), span("line"), span("line"), valued && span("line")];
  const cell = (side) => {
    const index = (seat + side) % 4;
    const chance = reading.ron[index][kindOf(name)];
    const safety = facts.safety[index];
    return html(
      "span",
      { class: ["cell", safety === "safe" ? "safe" : heat(chance)], "data-seat": index },
      safety === "safe"
        ? "safe"
        : [
            html("b", {}, (100 * chance).toFixed(1)),
            span("loss", Math.round(chance * reading.value[index])),
            safety && span("fact", SHORT_FACTS[safety]),
          ],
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
      { class: ["line progress", facts.shanten === fewest && "best", facts.yakuless && "yakuless"], title: facts.yakuless ? "Tenpai with no yaku" : null },
      fresh && "shanten" in facts && `${facts.shanten}·${facts.acceptance}`,
    ),
    html(
      "span",
      { class: ["line preference", preference >= 0.05 && "best"], style: `--share:${100 * (preference ?? 0)}%` },
      preference !== undefined && [Math.round(100 * preference), span("long", "%")],
    ),
    valued && span(["line cost", cut && sizeOf(cut.cost, review)], cut && places(cut.cost).replace(/^0/, "")),
  ];
}

function drawDetail({ reading, review, seat }, name) {
  if (!name) return fill("detail");
  const facts = reading.tiles[name];
  const row = (heading, fact, chance, loss) =>
    html(
      "tr",
      {},
      html("th", {}, heading),
      html("td", { class: "label" }, fact),
      html("td", {}, span(["pill", heat(chance)], percent(chance, 1))),
      html("td", {}, signed(-Math.round(loss))),
    );
  fill(
    "detail",
    html("h2", {}, "Discarding", tile(name), span("label", present([`${facts.seen} of 4 seen`, facts.blockage]).join(" · "))),
    html(
      "table",
      {},
      OPPONENT_ORDER.map((side) => {
        const index = (seat + side) % 4;
        const chance = reading.ron[index][kindOf(name)];
        const heading = [span("arrow", ARROWS[side]), playerName(review, index)];
        return row(heading, facts.safety[index], chance, chance * reading.value[index]);
      }),
      row("Anyone", null, facts.risk, facts.loss),
    ),
    "shanten" in facts && progress(facts),
  );
}

// The decision in view: two moves side by side, every candidate, and the question in practice.

const SHOWN_CANDIDATES = 5;

function drawDecision(position, act) {
  const { reading, fresh, seat, review, decision, asking } = position;
  const heading = html("h2", { class: "event" }, narration(position), decision && span("label", `turn ${decision.turn}`));
  fill("candidates", decision && !asking && candidateTable(position, act));
  if (asking) return fill("decision", heading, question(position, act));
  if (decision) return fill("decision", heading, comparison(position, act));
  const unread = ["Only ", playerName(review, review.seat), " was analysed."];
  const note = !review.analysed.includes(seat) ? unread : reading && !fresh && "The faded figures are from this seat's last turn.";
  const resting = reading && "shanten" in reading && fresh;
  fill("decision", heading, note && html("p", { class: "label" }, note), resting && progress(reading));
}

function narration({ event, review, seat, reveal, name }) {
  if (event.type === "start_kyoku") return `${name} is dealt`;
  if (event.type === "ryukyoku") return outcome([event]);
  const verbs = { tsumo: "draws", dahai: "discards", reach: "declares riichi", hora: "wins" };
  const verb = verbs[event.type] ?? `calls ${CALL_NAMES[event.type].toLowerCase()}`;
  const secret = event.type === "tsumo" && event.actor !== seat && !reveal;
  return [playerName(review, event.actor), span("", verb), event.pai && !secret && tile(event.pai)];
}

// A bundle without values has one riichi candidate, with the bot's tile and not the player's.
function candidateAt(decision, at, asPlayed = at === decision.played) {
  const candidate = decision.candidates[at];
  return asPlayed && decision.riichi_tile ? { ...candidate, discard: decision.riichi_tile } : candidate;
}

function figuresOf(candidate, reading) {
  const facts = reading.tiles[candidate.discard ?? (candidate.move.type === "dahai" && candidate.move.pai)];
  const counted = facts && { ...facts, yakuless: facts.yakuless && candidate.move.type !== "reach" };
  return { risk: facts?.risk, hand: counted, ...candidate };
}

// The move under discussion, and the best; or the best and the next, if they are the same.
function comparison({ decision, reading, seat, review, picked, practice }, act) {
  const { candidates, played, bot } = decision;
  const valued = "cost" in candidates[0];
  const best = valued && !review.self_review ? 0 : bot;
  const chosen = picked ?? played ?? best;
  const isBest = chosen === best;
  const other = isBest ? Number(best === 0) : chosen;
  const sides = [other, best].map((at) => figuresOf(candidateAt(decision, at, at === chosen && at === played && !practice), reading));
  const [cost, whose] = [candidates[chosen].cost, practice ? "Your pick" : picked !== undefined && picked !== played ? "Selected" : "Played"];
  const bestName = valued && best === 0 ? "Best" : "Bot";
  const marks = [
    isBest ? span("mark", "Next") : span("mark played", whose),
    [span("mark bot", bestName), isBest && (played === best || practice) && !review.self_review && span("mark played", whose)],
  ];
  const row = (title, figure, better) => {
    const cells = sides.map(figure);
    const winner = better && Math.sign(better(sides[1]) - better(sides[0]));
    const differ = cells[0] !== cells[1];
    return (
      present(cells).length > 0 &&
      html("tr", {}, html("th", {}, title), cells.map((cell, at) => html("td", { class: differ && winner === 2 * at - 1 && "ahead" }, cell || "–")))
    );
  };
  const ifValued = (figure) => (side) => valued && figure(side);
  const verdict = isBest
    ? span("size best", valued ? "Best move" : "The bot's move")
    : valued
      ? span(["size", sizeOf(cost, review)], cost < review.near_tie ? "Near-tie" : `Costs ${places(cost)}`)
      : span("size tie", "The bot differs");
  const judged = !review.self_review || picked !== undefined;
  const known = picked !== undefined || played !== null;
  return [
    html(
      "p",
      { id: "reason" },
      judged && known && verdict,
      " ",
      candidates[isBest && best ? 0 : chosen].reason,
      practice && [" ", html("button", { id: "again", class: "chip", onclick: () => act.pick() }, "Try again")],
    ),
    html(
      "table",
      { id: "comparison" },
      html("tr", {}, html("th", {}), sides.map((side, at) => html("td", {}, div("who", marks[at]), moveLabel(side.move, seat, side.discard)))),
      row("Cost", ifValued((side) => places(side.cost))),
      row("Chance to win", ifValued((side) => percent(side.win)), (side) => side.win),
      row("Risk now", ({ risk }) => risk !== undefined && span(["pill", heat(risk)], percent(risk, 1))),
      row("Likely value", ifValued((side) => side.win_points > 0 && points(100 * Math.round(side.win_points / 100))), (side) => side.win_points),
      row("Yaku", ({ hand }) => hand?.yaku && (present([hand.yaku, hand.dora > 0 && `${hand.dora}\u00a0dora`]).join(", ") || "none in sight")),
      row("Hand", ({ hand }) => hand && [`${shantenName(hand.shanten)} `, flaws(hand)]),
      row(sides.every(({ hand }) => !hand?.shanten) ? "Waits" : "Useful tiles", ({ hand }) => hand && [`${hand.acceptance}: `, usefulTiles(hand)]),
      row("Any deal-in", ifValued((side) => percent(side.deal_in)), (side) => -side.deal_in),
      row("Final place", ifValued((side) => side.placement.toFixed(2))),
      row("Preference", (side) => percent(side.preference)),
    ),
  ];
}

const flaws = ({ yakuless, furiten }) => [yakuless && span("flaw", "no yaku"), furiten && span("flaw", "furiten")];

function usefulTiles({ waits, useful }) {
  const wait = ({ tile: name, left, points: worth }) =>
    html(
      "span",
      { class: ["winning", worth === null && "yakuless"], title: worth === null ? "No yaku for a ron" : `A ron is worth ${points(worth)}` },
      tile(name),
      `×${left}`,
    );
  return waits?.length ? waits.map(wait) : tiles(useful);
}

const progress = (hand) =>
  html("p", { class: "useful" }, html("b", {}, shantenName(hand.shanten)), `, ${hand.acceptance} tiles `, flaws(hand), " ", tiles(hand.useful));

function candidateTable({ decision, reading, seat, review, picked }, act) {
  const { candidates, bot, played } = decision;
  const valued = "cost" in candidates[0];
  const searchedPlace = (candidate) => (valued ? null : candidate.placement);
  const searched = candidates.some((each) => searchedPlace(each) !== null);
  const row = (candidate, at) => {
    const { move, discard, preference, risk, cost } = figuresOf(candidate, reading);
    const isExtra = at >= SHOWN_CANDIDATES && move.type === "dahai" && searchedPlace(candidate) === null;
    if (isExtra && ![bot, played, picked].includes(at)) return null;
    return html(
      "tr",
      { class: at === picked && "current" },
      html("th", {}, html("button", { onclick: () => act.pick(at), title: "Compare this move" }, moveLabel(move, seat, discard))),
      html("td", { class: "who" }, at === bot && span("mark bot", valued && !bot && !review.self_review ? "Best" : "Bot"), at === played && !review.self_review && span("mark played", "Played")),
      valued && html("td", { class: "cost" }, places(cost)),
      html("td", { class: "share" }, meter(preference), percent(preference)),
      html("td", {}, risk !== undefined && percent(risk, 1)),
      searched && html("td", { class: "placement" }, searchedPlace(candidate)?.toFixed(2)),
    );
  };
  const titles = present(["Move", " ", valued && "Cost", "Pref.", "Risk", searched && "Search"]);
  return html("table", {}, titleRow(titles), candidates.map(row));
}

// In an order, and without the discard after a call, so that nothing gives the answer away.
function question({ decision, seat }, act) {
  const order = ({ move, discard }) => JSON.stringify([move, move.type === "reach" && 100 + kindOf(discard)]);
  const choices = decision.candidates
    .map((candidate, at) => ({ ...candidate, at }))
    .filter(({ move }) => move.type !== "dahai")
    .sort((a, b) => order(a).localeCompare(order(b)));
  const button = ({ move, discard, at }) =>
    html("button", { class: "chip", onclick: () => act.pick(at) }, moveLabel(move, seat, move.type === "reach" && "cost" in decision.candidates[0] && discard));
  const discards = choices.length < decision.candidates.length;
  return [
    html("p", { id: "reason" }, html("b", {}, "Your move? "), discards && `Pick a tile to cut${choices.length ? ", or:" : "."}`),
    choices.length > 0 && div("chips answers", choices.map(button)),
  ];
}

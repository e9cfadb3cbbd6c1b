// The card that says how a hand ended.

const DRAW_NAMES = {
  fanpai: "Exhaustive draw",
  nagashimangan: "Nagashi mangan",
  kyushukyuhai: "Nine terminals",
  sufonrenta: "Four winds",
  suchareach: "Four riichi",
  sukaikan: "Four kans",
  sanchaho: "Triple ron",
};

const isResult = ({ event }) => event.type === "hora" || event.type === "ryukyoku";

function outcome(events) {
  const [{ type, reason, actor, target }] = events;
  if (type === "ryukyoku") return DRAW_NAMES[reason] ?? "Draw";
  return actor === target ? "Tsumo" : ["Ron", "Double ron", "Triple ron"][events.length - 1];
}

function yakuText({ han, fu, yaku, dora, red_fives: reds, ura_dora: ura }) {
  const named = yaku.filter((name) => !name.includes("Dora"));
  if (named.length === yaku.length && han >= 13) return `Yakuman${han > 13 ? ` ×${han / 13}` : ""}: ${named.join(", ")}`;
  const counted = [dora > 0 && `Dora ${dora}`, reds > 0 && `Red five ${reds}`, ura > 0 && `Ura dora ${ura}`];
  return `${han} han${han < 5 ? ` ${fu} fu` : ""}: ${present([named, counted]).join(", ")}`;
}

function drawCause({ review, steps, players }, { event, by }) {
  const names = by.map((seat, at) => [at > 0 && ", ", playerName(review, seat)]);
  const last = steps.findLast((step) => step.event.type === "dahai" || step.event.type === "kakan")?.event;
  const kans = (seat) => players[seat].melds.filter((meld) => meld.added || meld.type.endsWith("kan")).length;
  const causes = {
    kyushukyuhai: () => [names, " shows nine kinds of terminals and honours"],
    sufonrenta: () => ["All four discard ", tile(last.pai), " on the first turn"],
    suchareach: () => ["All four are in riichi, last ", playerName(review, last.actor)],
    sukaikan: () => by.map((seat, at) => [at ? ", " : "Made by ", playerName(review, seat), ` (${kans(seat)})`]),
    sanchaho: () => [names, " all claim ", tile(last.pai), " from ", playerName(review, last.actor)],
    nagashimangan: () => [names, " discarded only terminals and honours"],
  };
  return causes[event.reason] && html("p", { class: "cause" }, causes[event.reason]());
}

function drawResult(position) {
  const { results, review, steps } = position;
  if (!results.length) return fill("result");
  const win = ({ event, score }) => [
    html(
      "p",
      { class: "winner" },
      span("", playerName(review, event.actor), event.actor !== event.target && [" from ", playerName(review, event.target)]),
      event.hora_points && span("amount", points(event.hora_points)),
    ),
    score && html("p", { class: "yaku" }, yakuText(score)),
  ];
  const row = (score, seat) => {
    const change = results.reduce((sum, { event }) => sum + (event.deltas?.[seat] ?? 0), 0);
    return html(
      "tr",
      {},
      html("th", {}, playerName(review, seat), results[0].event.tenpais?.[seat] && " tenpai"),
      html("td", { class: change > 0 ? "gain" : "loss" }, change !== 0 && signed(change)),
      html("td", {}, points(score)),
    );
  };
  const events = results.map(({ event }) => event);
  const ura = events.find((event) => event.ura_markers?.length)?.ura_markers;
  fill(
    "result",
    html("h2", {}, outcome(events), events[0].pai && tile(events[0].pai)),
    events[0].type === "hora" ? results.map(win) : drawCause(position, results[0]),
    ura && html("p", { class: "yaku" }, "Ura indicators ", tiles(ura)),
    html("table", {}, steps.at(-1).scores.map(row)),
  );
}

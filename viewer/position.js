// Where every tile lies after a step. The rules stay in Python; this only moves tiles about.

// `picked` is the candidate that the reader chose, if any.
function positionAt(review, { hand, step, seat, reveal, practice }, picked) {
  const steps = review.hands[hand].steps;
  const deal = steps[0].event;
  const players = deal.tehais.map((held, index) => ({
    held: [...held],
    drawn: null,
    river: [],
    melds: [],
    riichi: false,
    turnNext: false,
    open: reveal,
    wind: (index - deal.oya + 4) % 4,
  }));
  const played = steps.slice(0, step + 1);
  for (const { event } of played) moveTiles(players, event);
  // The wins of a double ron are steps of their own, and are shown together.
  const results = isResult(steps[step]) ? steps.filter(isResult) : [];
  for (const result of results) openHands(players, result);
  const readAt = played.findLastIndex((each) => each.readings[seat]);
  const decision = steps[step].readings[seat]?.decision;
  const asking = Boolean(practice && decision && picked === undefined);
  return {
    ...steps[step],
    review,
    name: review.hands[hand].name,
    steps,
    step,
    seat,
    reveal,
    deal,
    players,
    results,
    decision,
    practice,
    picked,
    asking,
    // Practice shows no figure before an answer, nor an old one that would give away the next.
    reading: practice && picked === undefined ? null : steps[readAt]?.readings[seat],
    // A seat is read when it has something to do; in between, its last reading stands.
    fresh: readAt === step,
  };
}

function moveTiles(players, event) {
  const player = players[event.actor];
  switch (event.type) {
    case "tsumo":
      player.drawn = event.pai;
      break;
    case "reach":
      player.riichi = player.turnNext = true;
      break;
    case "dahai":
      giveUp(player, [event.pai]);
      player.river.push({ name: event.pai, tsumogiri: event.tsumogiri, turned: player.turnNext });
      player.turnNext = false;
      break;
    case "chi":
    case "pon":
    case "daiminkan":
      giveUp(player, event.consumed);
      player.melds.push({ ...event });
      (players[event.target].river.at(-1) ?? {}).called = true;
      break;
    case "ankan":
      giveUp(player, event.consumed);
      player.melds.push(event);
      break;
    case "kakan":
      giveUp(player, [event.pai]);
      player.melds.find((meld) => meld.type === "pon" && kindOf(meld.pai) === kindOf(event.pai)).added = event.pai;
  }
}

function openHands(players, { event, by, shown }) {
  const claimed = ["kyushukyuhai", "sanchaho", "suchareach"].includes(event.reason) ? by : [];
  players.forEach((player, seat) => {
    player.open ||= event.tenpais?.[seat] || claimed.includes(seat) || (event.type === "hora" && event.actor === seat);
    if (!shown?.[seat]) return;
    const isTsumo = event.type === "hora" && event.actor === seat && event.target === seat;
    Object.assign(player, { held: shown[seat], drawn: isTsumo ? (event.pai ?? "?") : null, open: true });
  });
}

function giveUp(player, names) {
  if (player.drawn) player.held.push(player.drawn);
  player.drawn = null;
  // A tile that is not found was one of a hidden hand's, and -1 takes the last of those.
  for (const name of names) player.held.splice(player.held.indexOf(name), 1);
}

function doraOf(indicator) {
  const kind = kindOf(indicator);
  const [first, size] = kind < 27 ? [kind - (kind % 9), 9] : kind < 31 ? [27, 4] : [31, 3];
  return KINDS[first + ((kind - first + 1) % size)];
}

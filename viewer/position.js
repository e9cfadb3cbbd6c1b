// Where every tile lies after a step. The rules stay in Python; this only moves tiles about.

function positionAt(review, { hand, step, seat, reveal }) {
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
  const readAt = played.findLastIndex((each) => each.readings[seat]);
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
    results: played.filter(({ event }) => event.type === "hora" || event.type === "ryukyoku"),
    reading: steps[readAt]?.readings[seat],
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
      break;
    case "hora":
      player.open = true;
      break;
    case "ryukyoku":
      players.forEach((each, seat) => (each.open ||= event.tenpais?.[seat]));
  }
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

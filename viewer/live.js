// Follows the server of --watch. The page keeps every game that it has been sent.

const RETRY_MILLISECONDS = 1000;
const SERVED_GAMES = 20;
const games = new Map();

// A redraw between the press and the release could move what is being clicked.
let released = Promise.resolve();

function holdWhilePressed({ target }) {
  if (target.tagName === "SELECT") return; // Its list swallows the release.
  released = new Promise((resolve) => {
    for (const type of ["pointerup", "pointercancel", "contextmenu", "blur"]) {
      addEventListener(type, () => setTimeout(resolve), { once: true });
    }
  });
}

function switchGame(id, place) {
  view.game = id;
  load(games.get(id).review);
  show({ seat: review.seat, ...place() });
}

const gamesInOrder = () => [...games.values()].sort((a, b) => a.started - b.started);
const dealtGames = () => gamesInOrder().filter((game) => game.review.hands.length);

function takeNews({ game: id, started, seen, first_hand: first, review: text }, linked) {
  const update = JSON.parse(text);
  update.hands.unshift(...(games.get(id)?.review.hands.slice(0, first) ?? []));
  games.set(id, { id, started, seen, review: update });
  const dealt = dealtGames();
  if (!update.hands.length) return;
  fill("game-choice", dealt.map((game) => html("option", { value: game.id }, game.review.title.replace("Live, g", "G"))));
  byId("game-choice").hidden = dealt.length < 2;
  if (byId("follow").checked) switchGame(dealt.at(-1).id, lastPlace);
  else if (id === view.game) switchGame(id, () => ({}));
  else if (!review || id === linked.get("game")) switchGame(id, () => linkedPlace(`#${linked}`));
  if (id === linked.get("game")) linked.delete("game");
  byId("game-choice").value = view.game;
}

async function followLive() {
  const linked = new URLSearchParams(location.hash.slice(1));
  const page = Math.random().toString(36).slice(2);
  const goodbye = () => fetch(`goodbye?page=${page}`, { keepalive: true }).catch(() => null);
  for (const id of ["reveal-switch", "practice-switch", "seat-choice"]) byId(id).hidden = true;
  byId("follow-switch").hidden = false;
  byId("follow").checked = linked.has("follow") || !linked.has("hand");
  byId("game-choice").onchange = ({ target }) => {
    byId("follow").checked = false;
    switchGame(target.value, lastPlace);
  };
  byId("follow").onchange = ({ target }) => review && (target.checked ? switchGame(dealtGames().at(-1).id, lastPlace) : show({}));
  addEventListener("pointerdown", holdWhilePressed);
  addEventListener("pagehide", goodbye);
  tell("Waiting for the first deal…");
  for (;;) {
    const known = gamesInOrder()
      .slice(-SERVED_GAMES)
      .map(({ id, seen, review: { hands } }) => `${id}.${seen}.${Math.max(hands.length - 1, 0)}`);
    const news = await fetch(`news?page=${page}&known=${known}`).then((reply) => reply.json()).catch(() => null);
    if (!news || news.review || news.ended) await released;
    if (news?.ended) break;
    if (news?.review) takeNews(news, linked);
    tell(news ? !review && "Waiting for the first deal…" : "No answer from the bot. Trying again…");
    if (!news) await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
  }
  tell(review ? "The bot has stopped. Its games stay on this page." : "The bot stopped before the first deal.");
  goodbye();
}

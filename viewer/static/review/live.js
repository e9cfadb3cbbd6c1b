// Follows the server of --watch, and any later one at the same address.

import { byId, fill, html } from "../dom.js";
import { isResult } from "../position.js";
import { _ } from "../words.js";
import { linkOf } from "./controls.js";
import { games, inOrder, keep, restore, takeNews } from "./games.js";
import { go, load, show } from "./screen.js";
import { lastPlace, linkedView, view } from "./view.js";

const RETRY_MILLISECONDS = 1000;
// How long an ending stays in view, however soon play goes on.
const HOLD_MILLISECONDS = { hand: 3000, game: 8000 };
const SERVED_GAMES = 20;

const shownSince = new Map();
let holdTimer = null;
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

const dealtGames = () => inOrder().filter(({ review }) => review.hands.length);

function open({ id, number, review }) {
  view.game = id;
  view.seat = review.seat;
  load({ ...review, title: _("Live, game {number}", { number }) });
}

function showLatest() {
  open(dealtGames().at(-1));
  show(lastPlace(view.review));
}

// Moves on from the hand in view, but only once its result, and its game's, have been seen.
function keepUp() {
  clearTimeout(holdTimer);
  if (!view.follow) return;
  if (!view.game) return showLatest();
  const dealt = dealtGames();
  const game = games.get(view.game);
  const next = dealt[dealt.indexOf(game) + 1];
  const { hands, final_scores: finalScores } = game.review;
  const isLastHand = view.hand === hands.length - 1;
  open(game);
  show({ step: Infinity });

  const ending = isLastHand && finalScores ? "game" : isResult(hands[view.hand].steps.at(-1)) && "hand";
  const key = `${game.id} ${view.hand} ${ending}`;
  if (!shownSince.has(key)) shownSince.set(key, performance.now());
  if (isLastHand && !next) return;
  const wait = ending ? shownSince.get(key) + HOLD_MILLISECONDS[ending] - performance.now() : 0;
  if (wait > 0) {
    holdTimer = setTimeout(() => released.then(keepUp), wait);
    return;
  }
  // A bot can play faster than results can be read, so hands are passed over, but no game's end.
  if (isLastHand) open(next);
  view.hand = view.review.hands.length - 1;
  keepUp();
}

function openLinked(link) {
  const game = games.get(link.get("game"));
  if (game) open(game);
  view.follow = link.has("follow");
  if (view.follow) showLatest();
  else go(linkedView(link));
}

// `link` is where the page was opened, until its game has come.
function redraw(link) {
  const dealt = dealtGames();
  fill("game-choice", dealt.map(({ id, number }) => html("option", { value: id }, _("Game {number}", { number }))));
  byId("game-choice").hidden = dealt.length < 2;
  if (!dealt.length) return;
  if (view.follow) return keepUp();
  const linked = dealt.find(({ id }) => id === link.get("game"));
  const isOpening = linked || !view.review;
  open(linked ?? games.get(view.game) ?? dealt.at(-1));
  show(isOpening ? linkedView(link) : {});
  if (linked) link.delete("game");
}

function setUp(link) {
  for (const id of ["reveal-switch", "practice-switch", "seat-choice"]) byId(id).hidden = true;
  byId("follow-switch").hidden = false;
  view.follow = byId("follow").checked = link.has("follow") || !link.has("hand");
  byId("game-choice").onchange = ({ target }) => {
    open(games.get(target.value));
    go(lastPlace(view.review));
  };
  byId("follow").onchange = ({ target }) => {
    view.follow = target.checked;
    if (view.review) view.follow ? showLatest() : show();
  };
  window.onhashchange = (event) => view.review && openLinked(linkOf(event));
  addEventListener("pointerdown", holdWhilePressed);
}

function status(isAnswered, hasStopped, isKept) {
  if (!hasStopped) return isAnswered ? !view.review && _("Waiting for the first deal…") : _("No answer from the bot. Trying again…");
  if (!view.review) return _("The bot stopped before the first deal.");
  return isKept ? _("The bot has stopped. Its games stay until you close this tab.") : _("The bot has stopped. Reloading this page would lose its games.");
}

export async function followLive(link) {
  setUp(link);
  fill("notice", status(true, false));
  const page = Math.random().toString(36).slice(2);
  addEventListener("pagehide", () => fetch(`goodbye?page=${page}`, { method: "POST", keepalive: true }).catch(() => null));
  await restore();
  let hasStopped = false;
  for (;;) {
    const known = inOrder()
      .slice(-SERVED_GAMES)
      .map(({ id, seen, review: { hands } }) => `${id}.${seen}.${Math.max(hands.length - 1, 0)}`);
    const news = await fetch(`news?page=${page}&known=${known}`).then((reply) => reply.json()).catch(() => null);
    if (news?.review) takeNews(news);
    if (news) hasStopped = Boolean(news.ended);
    const isServed = news && !news.ended;
    const isKept = await keep(isServed);
    if (news?.review || !isServed) await released;
    if (news?.review || !view.review) redraw(link);
    fill("notice", status(Boolean(news), hasStopped, isKept));
    if (!isServed) await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
  }
}

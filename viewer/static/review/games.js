// The live games that this tab has been sent. They outlast their bot, and a reload without it:
// the games in the tab's storage, and the page itself through offline.js.

import { stored } from "../dom.js";
import { pack, unpack } from "./packing.js";

export const games = new Map();
export const inOrder = () => [...games.values()].sort((a, b) => a.started - b.started);

const packed = stored.get("sessionStorage", "games") ?? {};
const changed = new Set();
let isStored = true;
let worker = null;

export function takeNews({ game: id, number, started, seen, first_hand: first, review: text }) {
  const [review, before] = [JSON.parse(text), games.get(id)?.review];
  review.hands.unshift(...(before?.hands.slice(0, first) ?? []));
  review.reasons = Object.assign(before?.reasons ?? {}, review.reasons);
  games.set(id, { id, number, started, seen, review });
  changed.add(id);
  // A new bot counts its games from 1 again.
  let last = 0;
  for (const game of inOrder()) last = game.number = Math.max(game.number, last + 1);
}

export async function restore() {
  worker = navigator.serviceWorker?.register("offline.js").catch(() => null);
  for (const game of await Promise.all(Object.values(packed).map(unpack))) games.set(game.id, game);
}

// Whether a reload would find every game. While a server answers, it has the latest one.
export async function keep(isServed) {
  const due = [...changed].filter((id) => !isServed || id !== inOrder().at(-1).id);
  for (const id of due) {
    packed[id] = await pack(games.get(id));
    changed.delete(id);
  }
  if (due.length) isStored = stored.set("sessionStorage", "games", packed);
  return isStored && !isServed && Boolean((await worker)?.active);
}

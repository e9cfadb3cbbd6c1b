// What the player is offered at a decision: the buttons, the words above the hand, and the moves made for them.

import { flaws } from "/viewer/comparison.js";
import { span } from "/viewer/dom.js";
import { moveLabel, playerName } from "/viewer/terms.js";
import { tile, tiles } from "/viewer/tiles.js";
import { _ } from "/viewer/words.js";
import { preferences } from "./preferences.js";

const KEYS = { hora: "w", chi: "c", pon: "p", daiminkan: "k", kakan: "k", ankan: "k", ryukyoku: "a", none: "Escape" };

export const ofType = (options, type) => options.find(({ move }) => move.type === type);

// The option that throws a tile of the hand, if it may be thrown.
export const throwing = (options, declaring, name, isDrawn) =>
  options.find(({ move, tile, tsumogiri }) => move.type === (declaring ? "reach" : "dahai") && tile === name && tsumogiri === isDrawn);

// Each button is { label, key, run }, with `kind` for its colour, or `href` for a link.
export function moveButtons({ options, seat }, play, declare) {
  const named = options.filter(({ tile }) => !tile);
  const sharing = (option) => named.filter(({ move }) => KEYS[move.type] === KEYS[option.move.type]).length > 1;
  const numbered = named.filter(sharing);
  const buttons = named.map((option) => ({
    label: moveLabel(option.move, seat),
    key: sharing(option) ? String(numbered.indexOf(option) + 1) : KEYS[option.move.type],
    kind: option.move.type,
    run: () => play(option),
  }));
  return ofType(options, "reach") ? [...buttons, { label: _("Riichi"), key: "r", kind: "reach", run: declare }] : buttons;
}

export function promptOf(position, { options }, declaring) {
  const { event, seat } = position;
  if (declaring) return _("Choose the tile to declare riichi with.");
  if (!ofType(options, "none")) return [span("call-to-act", _("Your turn")), waitsOf(position)];
  const [player, offered] = [playerName(position, event.actor), tile(event.pai ?? event.consumed[0])];
  return event.type === "dahai" ? _("{player} cuts {tile}", { player, tile: offered }) : _("{player} makes a kan of {tile}", { player, tile: offered });
}

export function waitsOf({ truth, seat, players }) {
  const { waits, furiten } = truth[seat];
  // Between a call and its discard, the waits are still those of the hand before it.
  const isSettled = players[seat].held.length % 3 === 1;
  return isSettled && waits.length > 0 && span("waits", span("label", _("Waits")), tiles(waits), flaws({ furiten }));
}

// The option that a convenience takes, if any. None of them lets a win go by.
export function automatic({ options }, inRiichi) {
  const win = ofType(options, "hora");
  if (win) return preferences.autoWin && win;
  if (inRiichi && options.length === 1) return preferences.autoDiscard && options[0];
  return preferences.noCalls && ofType(options, "none");
}

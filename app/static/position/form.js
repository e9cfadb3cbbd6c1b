// The editor's controls. Their text is the position: a click on a tile only types for the player.

import { byId, fill, html } from "/viewer/dom.js";
import { SIDES, roundName } from "/viewer/terms.js";
import { KINDS, WINDS, inOrder, tile, tileName } from "/viewer/tiles.js";
import { _ } from "/viewer/words.js";

export const form = byId("editor");
const zones = [...form.querySelectorAll(".zone")];
const inputOf = (name) => form.elements[name];
const USUAL = { seat: "S", round: "E1", from: "left", length: "south", rules: "tenhou" };

let active = "hand";
// By field, its tiles as the server last read them, with the clicks since. Typing voids them.
let read = {};
let changed;

// Only what differs from an empty form, so that the address stays short.
export const typed = () => new URLSearchParams([...new FormData(form)].filter(([name, value]) => value.trim() && value !== USUAL[name]));

export function load(query) {
  read = {};
  for (const control of form.querySelectorAll("[name]")) {
    const value = query.get(control.name) ?? USUAL[control.name] ?? "";
    if (control.type === "checkbox") control.checked = Boolean(value);
    else if (control.options) offer(control, [], value);
    else control.value = value;
  }
  byId("called").hidden = !query.has("called");
}

export function showTiles(tiles = read) {
  read = tiles;
  for (const zone of zones) {
    const { field } = zone.dataset;
    zone.classList.toggle("active", field === active);
    fill(zone.querySelector(".held"), held(field).map((each) => heldTile(field, each)));
  }
  const names = [...new Set(held("hand").map(({ name }) => name))];
  offer(inputOf("drawn"), [["", _("Any")], ...names.map((name) => [name, tileName(name)])]);
  SIDES.forEach(showPlayer);
}

export const activeTitle = () => zones.find(({ dataset }) => dataset.field === active).dataset.title;

function held(field) {
  const tiles = read[field] ?? [];
  return field === "hand" ? inOrder(tiles.map(({ name }) => name)).map((name) => ({ name })) : tiles;
}

function heldTile(field, thrown) {
  const { name, tsumogiri, called } = thrown;
  const remove = (event) => {
    const tiles = read[field];
    const at = field === "hand" ? tiles.findIndex((each) => each.name === name) : tiles.indexOf(thrown);
    // A click that outran the page's own redrawing has nothing left to remove.
    if (at >= 0) write(field, tiles.toSpliced(at, 1));
    event.stopPropagation();
  };
  const label = _("Remove {tile}", { tile: tileName(name) });
  return html("button", { type: "button", tabindex: -1, class: [tsumogiri && "as-drawn", called && "taken"], "aria-label": label, title: label, onclick: remove }, tile(name));
}

function showPlayer(side, offset) {
  const count = held(`${side}-river`).length + (held("offered").length > 0 && inputOf("from").value === side);
  const places = Array.from({ length: count }, (unused, at) => [String(at + 1), _("Riichi on tile {number}", { number: at + 1 })]);
  offer(inputOf(`${side}-riichi`), [["", _("No riichi")], ["last", _("Riichi")], ...places]);
  fill(form.querySelector(`[data-side=${side}] .wind`), WINDS[("ESWN".indexOf(inputOf("seat").value) + offset) % 4]);
}

// Gives a select these [value, text] pairs, or leaves it its own if there are none. A value that is not among them stays too.
function offer(select, pairs, value = select.value) {
  const options = pairs.length ? pairs : [...select.options].map((option) => [option.value, option.text]);
  const all = options.some(([each]) => each === value) ? options : [...options, [value, value]];
  fill(select, all.map(([each, text]) => html("option", { value: each }, text)));
  select.value = value;
}

function write(field, tiles) {
  read[field] = tiles;
  const words = held(field).map(({ name, tsumogiri, called }) => name.replace(/5(.)r/, "0$1") + (tsumogiri ? "'" : "") + (called ? "^" : ""));
  inputOf(field).value = field === "hand" ? words.join(" ").replace(/([mps]) (?=\d\1)/g, "") : words.join(" ");
  if (field === "hand" && !tiles.some(({ name }) => name === inputOf("drawn").value)) inputOf("drawn").value = "";
  active = field;
  showTiles();
  changed();
}

function add(name) {
  const input = inputOf(active);
  if (active === "offered") return write(active, [{ name }]);
  if (read[active] || !input.value.trim()) return write(active, [...(read[active] ?? []), { name }]);
  input.value += ` ${name}`;
  changed();
}

function buildPalette() {
  const rows = [..."mps"].map((suit) => [...KINDS.filter((name) => name[1] === suit), `5${suit}r`]);
  const key = (name, at) => html("button", { type: "button", tabindex: at ? -1 : 0, "data-tile": name, onclick: () => add(name) }, tile(name));
  const erase = () => held(active).length && write(active, read[active].slice(0, -1));
  const palette = byId("palette");
  fill(
    palette,
    [...rows.flat(), ...KINDS.slice(27)].map(key),
    html("button", { type: "button", tabindex: -1, id: "erase", class: "button", "aria-label": _("Remove the last tile"), onclick: erase }, "⌫"),
  );
  palette.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -10, ArrowDown: 10 }[event.key];
    if (!step) return;
    palette.children[[...palette.children].indexOf(event.target) + step]?.focus();
    event.preventDefault();
  };
}

// `onChange` is called after each edit, and `onMove` when clicks are to go to another field.
export function buildForm(onChange, onMove) {
  changed = onChange;
  buildPalette();
  const rounds = [..."ESW"].flatMap((bakaze) => [1, 2, 3, 4].map((kyoku) => [bakaze + kyoku, roundName({ bakaze, kyoku })]));
  offer(inputOf("round"), rounds, USUAL.round);
  offer(inputOf("seat"), WINDS.map((wind, at) => ["ESWN"[at], wind]), USUAL.seat);
  for (const zone of zones) {
    const activate = () => {
      active = zone.dataset.field;
      showTiles();
      onMove();
    };
    inputOf(zone.dataset.field).onfocus = activate;
    // A finger would bring up the phone's keyboard over the tiles.
    zone.onclick = ({ pointerType }) => (pointerType === "touch" ? activate() : inputOf(zone.dataset.field).focus());
  }
  form.oninput = ({ target }) => {
    delete read[target.name];
    if (target.name === "hand") inputOf("drawn").value = "";
    changed();
  };
  form.onsubmit = (event) => event.preventDefault();
  byId("clear").onclick = () => {
    load(new URLSearchParams());
    write("hand", []);
  };
}

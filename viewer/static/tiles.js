// Tiles go by their mjai names, such as "5mr" and "E", and "?" is face down. The page includes tiles.svg.

import { span, svg } from "./dom.js";
import { _ } from "./words.js";

export const KINDS = [...[..."mps"].flatMap((suit) => [..."123456789"].map((rank) => rank + suit)), ..."ESWNPFC"];
export const WINDS = [_("East"), _("South"), _("West"), _("North")];
const HONOURS = [...WINDS, _("White dragon"), _("Green dragon"), _("Red dragon")];

export const kindOf = (name) => KINDS.indexOf(name.slice(0, 2));
export const inOrder = (names) => [...names].sort((a, b) => kindOf(a) - kindOf(b) || a.length - b.length);

export function doraOf(indicator) {
  const kind = kindOf(indicator);
  const [first, size] = kind < 27 ? [kind - (kind % 9), 9] : kind < 31 ? [27, 4] : [31, 3];
  return KINDS[first + ((kind - first + 1) % size)];
}

export function tileName(name) {
  if (name === "?") return _("hidden tile");
  return HONOURS[kindOf(name) - 27] ?? (name.length === 3 ? _("red {tile}", { tile: name.slice(0, 2) }) : name);
}

export const face = (name) => svg("use", { href: `#tile-${name === "?" ? "back" : name}` });
export const tile = (name) =>
  svg("svg", { class: "tile", viewBox: "0 0 60 80", role: "img", "aria-label": tileName(name), "data-tile": name }, face(name));
export const tiles = (names) => span("tiles", names.map(tile));

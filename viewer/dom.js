// Building blocks. The page joins its scripts into one module, so they share these names.
// Every string reaches the page as a text node or an attribute value, never as markup.

const byId = (id) => document.getElementById(id);
const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else if (name === "class") element.setAttribute(name, present([value]).join(" "));
    else if (value !== null) element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

const html = (tag, attributes, ...children) =>
  build(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const span = (classes, ...children) => html("span", { class: classes }, children);
const div = (classes, ...children) => html("div", { class: classes }, children);
const fill = (id, ...children) => update(byId(id), html("div", {}, children));
const titleRow = (titles) => html("tr", { class: "label" }, titles.map((each) => html("td", {}, each)));

// Gives `parent` the children of `model`. A node that can stay does, and keeps its focus.
function update(parent, model) {
  const wanted = [...model.childNodes];
  wanted.forEach((node, at) => {
    const old = parent.childNodes[at];
    if (!old) return parent.append(node);
    if (old.nodeName !== node.nodeName) return old.replaceWith(node);
    if (old.nodeType === Node.TEXT_NODE) return old.data === node.data || (old.data = node.data);
    for (const name of old.getAttributeNames()) if (!node.hasAttribute(name)) old.removeAttribute(name);
    for (const { name, value } of node.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
    old.onclick = node.onclick;
    update(old, node);
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
}

const KINDS = [..."mps"].flatMap((suit) => [..."123456789"].map((rank) => rank + suit));
KINDS.push(..."ESWNPFC");
const WINDS = ["East", "South", "West", "North"];
const HONOURS = [...WINDS, "White", "Green", "Red"];
const kindOf = (name) => KINDS.indexOf(name.slice(0, 2));
const inOrder = (names) => [...names].sort((a, b) => kindOf(a) - kindOf(b) || a.length - b.length);

function tileName(name) {
  if (name === "?") return "hidden tile";
  return HONOURS[kindOf(name) - 27] ?? (name.length === 3 ? "red " : "") + name.slice(0, 2);
}

const face = (name) => svg("use", { href: `#tile-${name === "?" ? "back" : name}` });
const tile = (name) =>
  svg(
    "svg",
    { class: "tile", viewBox: "0 0 60 80", role: "img", "aria-label": tileName(name), "data-tile": name },
    face(name),
  );
const tiles = (names) => span("tiles", names.map(tile));

const points = (amount) => Math.round(amount).toLocaleString("en");
const signed = (amount) => (amount > 0 ? "+" : amount < 0 ? "−" : "") + points(Math.abs(amount));
const percent = (chance, decimals = 0) => `${(100 * chance).toFixed(decimals)}%`;
const places = (cost) => cost.toFixed(2);
const heat = (chance) => `heat-${[0.005, 0.02, 0.05, 0.1].filter((step) => chance >= step).length}`;
const meter = (share) => span("meter", html("i", { style: `width:${100 * share}%` }));
const shantenName = (shanten) => (shanten ? `${shanten}-shanten` : "Tenpai");

const ARROWS = ["▼", "▶\uFE0E", "▲", "◀\uFE0E"];
const SIDES = ["self", "right", "across", "left"];

function nameOf({ names }, seat) {
  const name = names[seat].trim();
  const isShared = names.some((other, at) => at !== seat && other === names[seat]);
  return name && !isShared ? name : `${name || "Seat"} ${seat}`;
}

const playerName = (review, seat) =>
  html("bdi", { class: "name", title: nameOf(review, seat) }, nameOf(review, seat));

const CALL_NAMES = { chi: "Chi", pon: "Pon", daiminkan: "Kan", kakan: "Kan", ankan: "Kan" };

// `discard` is the tile that goes with a riichi, or after a chi or pon.
function moveLabel(move, seat, discard) {
  if (move.type === "dahai") return span("move", "Cut", tile(move.pai));
  if (move.consumed) {
    const shown = move.type === "ankan" || move.type === "kakan" ? [move.consumed[0]] : move.consumed.slice(0, 2);
    return span("move", CALL_NAMES[move.type], tiles(shown), discard && [span("label", "then"), tile(discard)]);
  }
  const win = move.target === seat ? "Tsumo" : "Ron";
  return span("move", { reach: "Riichi", none: "Pass", ryukyoku: "Abort", hora: win }[move.type], discard && tile(discard));
}

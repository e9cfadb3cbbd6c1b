// The list of games: keeping it up to date, searching, selecting and removing.

import { byId, fill, html } from "/viewer/dom.js";
import { nameOf } from "/viewer/terms.js";
import { _, ngettext } from "/viewer/words.js";
import { acceptFiles } from "./adding.js";
import { failure, post, request } from "./requests.js";

const [BUSY_PAUSE, IDLE_PAUSE, TYPING_PAUSE] = [300, 2000, 120];
const selected = new Set();
let [timer, latest, shown] = [null, 0, ""];

const found = () => byId("games")?.dataset.found.split(" ").filter(Boolean) ?? [];

function refreshIn(milliseconds) {
  clearTimeout(timer);
  timer = setTimeout(refresh, milliseconds);
}

async function refresh() {
  const turn = ++latest;
  const text = await request(`/games/list${location.search}`).then((response) => response.text(), () => shown);
  if (turn !== latest) return;
  if (text !== shown) {
    fill("list", [...new DOMParser().parseFromString((shown = text), "text/html").body.childNodes]);
    showSelection();
  }
  refreshIn(byId("news").dataset.busy ? BUSY_PAUSE : IDLE_PAUSE);
}

// Rows move as games come in, so the ticks go by game. Only what the search finds stays selected.
function showSelection() {
  if (!byId("games")) return selected.clear();
  const games = new Set(found());
  for (const game of selected) if (!games.has(game)) selected.delete(game);
  for (const box of document.querySelectorAll("td.tick input")) box.checked = selected.has(box.value);
  Object.assign(byId("tick-all"), { checked: selected.size > 0, indeterminate: selected.size > 0 && selected.size < games.size });
  byId("remove").hidden = selected.size === 0;
  fill("remove", ngettext("Remove {count} game", "Remove {count} games", selected.size));
}

async function change(address, fields) {
  const done = await post(address, fields).then(() => true, (error) => fill("uploads", failure(error.message)));
  await refresh();
  return done;
}

function ask(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((done) => (dialog.onclose = () => done(dialog.returnValue)));
}

async function remove(games) {
  fill("remove-heading", ngettext("Remove {count} game?", "Remove {count} games?", games.length));
  if (await ask(byId("remove-dialog"))) await change("/games/remove", games.map((game) => ["game", game]));
}

async function showOptions(entry) {
  const choice = (seat, name) =>
    html("button", { class: "button", value: seat, "aria-pressed": seat === (entry.seat ?? "none") }, html("bdi", { class: "cut" }, name));
  const seats = entry.only === null ? [0, 1, 2, 3] : [entry.only];
  fill("game-title", entry.title);
  fill("game-seats", seats.map((seat) => choice(seat, nameOf(entry, seat))), choice("none", _("None of them")));
  byId("game-log").href = `/games/${entry.id}/log`;
  const answer = await ask(byId("game-dialog"));
  if (answer === "remove") await remove([entry.id]);
  else if (answer) await change(`/games/${entry.id}/seat`, { seat: answer });
}

byId("list").onclick = (event) => {
  const { target } = event;
  const row = target.closest("[data-game]");
  if (target.matches("[data-view][href]") && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    history.replaceState(null, "", target.href);
    refresh();
  } else if (target.id === "tick-all") {
    for (const game of found()) selected[target.checked ? "add" : "delete"](game);
    showSelection();
  } else if (target.id === "remove") {
    remove([...selected]);
  } else if (target.matches("[data-options]")) {
    showOptions(JSON.parse(row.querySelector("[data-entry]").dataset.entry));
  } else if (row && target.closest(".tick")) {
    if (!selected.delete(row.dataset.game)) selected.add(row.dataset.game);
    showSelection();
  } else if (row && !target.closest("a")) {
    row.querySelector("a").click();
  }
};

byId("list").oninput = ({ target }) => {
  if (target.id !== "search") return;
  const query = new URLSearchParams(location.search);
  query.set("q", target.value);
  query.delete("page");
  history.replaceState(null, "", `?${query}`);
  refreshIn(TYPING_PAUSE);
};

// Leaving the page would end the uploads that are under way.
byId("list").onsubmit = byId("paste").onsubmit = async (event) => {
  event.preventDefault();
  const { target: form, submitter } = event;
  const address = submitter?.getAttribute("formaction") ?? form.getAttribute("action");
  if (await change(address, new FormData(form, submitter))) form.reset();
};
byId("paste").onkeydown = (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  byId("paste").requestSubmit();
};

let lastShown = 0;
const showUploaded = () => {
  if (performance.now() - lastShown < BUSY_PAUSE) return;
  lastShown = performance.now();
  refresh();
};
acceptFiles(showUploaded, (links) => links.startsWith(location.origin) || change("/imports/links", { links }));
addEventListener("pageshow", () => refreshIn(BUSY_PAUSE));

// The rooms of the chosen ladder, the ranks that the room is open to, and importing a library.

import { byId } from "/viewer/dom.js";
import { upload } from "./requests.js";

const { ladders, room: savedRoom, rank: savedRank } = byId("ladders").dataset;

function offer(id, choices, wanted) {
  byId(id).replaceChildren(...choices.map(([value, title]) => new Option(title, value, false, value === wanted)));
  byId(id).disabled = choices.length === 0;
}

function showChoices(room, rank) {
  const { rooms = [], ranks } = JSON.parse(ladders)[byId("ladder").value] ?? {};
  offer("room", rooms, room);
  const [, , openTo = []] = rooms.find(([name]) => name === byId("room").value) ?? [];
  offer("rank", openTo.map((name) => [name, ranks[name]]), rank);
}

showChoices(savedRoom, savedRank);
byId("ladder").onchange = byId("room").onchange = () => showChoices(byId("room").value, byId("rank").value);

byId("import").onchange = async ({ target }) => {
  const files = [...target.files].map((file) => [file.name, file]);
  target.value = "";
  if (await upload("/imports/library", files, Number(byId("library").dataset.largest))) location.assign("/");
};

// The yaku, by the names that the scorer and the analysis give them.

import { _, N_ } from "./words.js";

const NAMES = new Set([
  N_("Menzen Tsumo"), N_("Riichi"), N_("Chankan"), N_("Rinshan Kaihou"), N_("Haitei Raoyue"), N_("Houtei Raoyui"),
  N_("Yakuhai (haku)"), N_("Yakuhai (hatsu)"), N_("Yakuhai (chun)"), N_("Yakuhai (seat wind)"),
  N_("Yakuhai (round wind)"), N_("Tanyao"), N_("Iipeiko"), N_("Pinfu"), N_("Chantai"), N_("Ittsu"),
  N_("Sanshoku Doujun"), N_("Double Riichi"), N_("Sanshoku Doukou"), N_("San Kantsu"), N_("Toitoi"), N_("San Ankou"),
  N_("Shou Sangen"), N_("Honroutou"), N_("Chiitoitsu"), N_("Junchan"), N_("Honitsu"), N_("Ryanpeikou"),
  N_("Chinitsu"), N_("Ippatsu"), N_("Tenhou"), N_("Chiihou"), N_("Dai Sangen"), N_("Su Ankou"), N_("Tsuu iisou"),
  N_("Ryuu iisou"), N_("Chinroutou"), N_("Kokushi Musou"), N_("Sho Suusi"), N_("Su Kantsu"), N_("Chuuren Poutou"),
  N_("Junsei Chuuren Poutou"), N_("Su Ankou Tanki"), N_("Kokushi Musou 13-men"), N_("Dai Suusi"), N_("Yakuhai"), N_("Renhou"),
]);

export const yakuName = (name) => (NAMES.has(name) ? _(name) : name);

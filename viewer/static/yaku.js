// The yaku, by the names that the scorer and the analysis give them.

import { namesOf } from "./words.js";

const NAMES = namesOf("yaku");
export const yakuName = (name) => NAMES[name] ?? name;

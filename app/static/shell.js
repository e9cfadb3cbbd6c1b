// What every page of the app has.

import { languageSwitch } from "/viewer/words.js";

document.getElementById("language-switch").append(languageSwitch());

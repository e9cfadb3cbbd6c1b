// What every page of the app has.

import { LANGUAGES, language, switchLanguage } from "/viewer/words.js";

const choice = document.getElementById("language");
choice.append(...Object.entries(LANGUAGES).map(([code, name]) => new Option(name, code, false, code === language)));
choice.onchange = () => switchLanguage(choice.value);

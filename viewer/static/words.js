// The page's language, and its messages from the catalogues that `messages.html` puts in the page.

import { html, stored } from "./dom.js";

const catalogues = JSON.parse(document.getElementById("messages").textContent);
const LANGUAGES = { en: "English", ja: "日本語", zh: "简体中文" };

// A server sends the one catalogue that it chose. A file has them all.
const wanted = [stored.get("localStorage", "language"), ...navigator.languages].map((tag) => tag?.split("-")[0]);
export const language = wanted.find((tag) => Object.hasOwn(catalogues, tag)) ?? Object.keys(catalogues)[0];
document.documentElement.lang = language === "zh" ? "zh-Hans" : language;

function switchLanguage(chosen) {
  stored.set("localStorage", "language", chosen);
  document.cookie = `language=${chosen}; path=/; max-age=${400 * 24 * 3600}; samesite=strict`;
  location.reload();
}

export function languageSwitch() {
  const option = ([value, name]) => html("option", { value, selected: value === language ? "" : null }, name);
  const onchange = ({ target }) => switchLanguage(target.value);
  return html("select", { id: "language", "aria-label": _("Language"), onchange }, Object.entries(LANGUAGES).map(option));
}

// A string; or, if a value is an element or a list, a list of children for `html`.
function filled(text, values = {}) {
  const parts = text.split(/\{(\w+)\}/).map((part, at) => (at % 2 ? values[part] : part));
  return parts.some((part) => typeof part === "object") ? parts : parts.join("");
}

const translated = (key) => catalogues[language][key];

// The analysis's own names for a "yaku", a "kind" of mistake or a "fact", by what its JSON holds.
export function namesOf(context) {
  const entries = Object.entries(catalogues[language]).filter(([key]) => key.startsWith(context + "\x04"));
  return Object.fromEntries(entries.map(([key, text]) => [key.slice(context.length + 1), text[0].toUpperCase() + text.slice(1)]));
}

export const _ = (message, values) => filled(translated(message) ?? message, values);
export const ngettext = (one, many, count, values) => filled(translated(one) ?? (count === 1 ? one : many), { count, ...values });
export const pgettext = (context, message, values) => filled(translated(context + "\x04" + message) ?? message, values);

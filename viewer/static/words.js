// The page's language, and its messages from the catalogues that `messages.html` puts in the page.

const catalogues = JSON.parse(document.getElementById("messages").textContent);
const COOKIE = "language";
export const LANGUAGES = { en: "English", ja: "日本語", zh: "简体中文" };

// A served page has one catalogue. A file has all, and follows its link and then the browser.
const wanted = [new URLSearchParams(location.hash.slice(1)).get("lang"), ...navigator.languages];
export let language;
useLanguage(wanted.map((tag) => tag?.split("-")[0]).find((tag) => Object.hasOwn(catalogues, tag)) ?? Object.keys(catalogues)[0]);

export function useLanguage(chosen) {
  language = chosen;
  document.documentElement.lang = chosen === "zh" ? "zh-Hans" : chosen;
}

// For a served page, which the server then words again.
export function switchLanguage(chosen) {
  document.cookie = `${COOKIE}=${chosen}; path=/; max-age=${400 * 24 * 3600}; samesite=strict`;
  location.reload();
}

// A string; or, if a value is an element or a list, a list of children for `html`.
function filled(text, values = {}) {
  const parts = text.split(/\{(\w+)\}/).map((part, at) => (at % 2 ? values[part] : part));
  return parts.some((part) => typeof part === "object") ? parts : parts.join("");
}

const translated = (key) => catalogues[language][key];

export const _ = (message, values) => filled(translated(message) ?? message, values);
export const ngettext = (one, many, count, values) => filled(translated(one) ?? (count === 1 ? one : many), { count, ...values });
export const pgettext = (context, message, values) => filled(translated(`${context}\x04${message}`) ?? message, values);
// Marks a message that is translated later, such as one in a constant.
export const N_ = (message) => message;

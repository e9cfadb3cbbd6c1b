// What the player has switched on, kept in the browser. A control names its own in `data-preference`.

import { stored } from "/viewer/dom.js";

const KEY = "machiyomi-play";
const USUAL = { level: "amateur", length: "east", rules: "tenhou", pace: "normal", autoDiscard: true };
export const preferences = { ...USUAL, ...stored.get("localStorage", KEY) };

export function watchPreferences(changed) {
  const controls = document.querySelectorAll("[data-preference]");
  function show() {
    for (const control of controls) {
      const value = preferences[control.dataset.preference];
      if (control.type === "checkbox") control.checked = Boolean(value);
      else if (control.type === "radio") control.checked = value === control.value;
      else control.value = value;
    }
  }
  for (const control of controls) {
    control.onchange = () => {
      preferences[control.dataset.preference] = control.type === "checkbox" ? control.checked : control.value;
      stored.set("localStorage", KEY, preferences);
      show();
      changed();
    };
  }
  show();
}

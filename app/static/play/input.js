// Keys, and whether the last thing that the player used was a finger.

export let isTouch = false;
addEventListener("pointerdown", (event) => (isTouch = event.pointerType === "touch"), true);

const choices = () => [...document.querySelectorAll("#hand button:enabled, #actions .button")];

// So that Enter does the usual thing. A control beside the table keeps the focus if it has it by key.
export function focusUsual() {
  if (document.activeElement.matches("#switches :focus-visible, dialog *, #bar *")) return;
  const usual = ["#actions .hora", "#actions .usual", "#actions .none", "#hand .drawn:enabled"].map((each) => document.querySelector(each));
  (usual.find(Boolean) ?? [...document.querySelectorAll("#hand button:enabled")].at(-1))?.focus({ preventScroll: true });
}

addEventListener("keydown", (event) => {
  isTouch = false;
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select, dialog *, #setup *")) return;
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (step) {
    const all = choices();
    const at = all.indexOf(document.activeElement);
    all.at(at < 0 ? -1 : (at + step) % all.length)?.focus({ focusVisible: true });
  } else if (event.repeat) {
    // A key that is held down must not play the next move too.
    if (event.key !== "Enter") return;
  } else {
    const button = [...document.querySelectorAll("#game [data-key]")].find(({ dataset }) => dataset.key.toLowerCase() === event.key.toLowerCase());
    if (!button) return;
    button.click();
  }
  event.preventDefault();
});

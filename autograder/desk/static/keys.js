// The keyboard. Words typed with no box to take them must mark nothing, so there are two guards:
// whatever changes a saved mark needs Ctrl or Alt, and a key that means nothing takes back the keys just before it.

const TEXT_FIELD = "textarea, input:not([type=checkbox])";
const PAUSE_MS = 2000; // ends a run of keys
const NOT_A_COMMAND = "Typing is ignored here. To comment: Esc, C.";

// As in data-key: "f", "enter", "ctrl+z", "alt+a". With Alt, a Mac types another letter, so that goes by the key's place.
function nameOf(event) {
  if (event.altKey && !event.ctrlKey) return `alt+${event.code.replace("Key", "").toLowerCase()}`;
  return `${event.ctrlKey || event.metaKey ? "ctrl+" : ""}${event.key.toLowerCase()}`;
}

function controlFor(key) {
  const controls = [...document.querySelectorAll("[data-key]")];
  return controls.find((one) => one.dataset.key.split(" ").includes(key) && !one.hidden);
}

export function listenToKeys({ currentPanel, isBusy, goTo, tell }) {
  let run; // the latest keys that came without a pause, and the draft from before them

  function isStrayTyping(event, key) {
    const panel = currentPanel();
    if (run && (run.panel !== panel || event.timeStamp - run.last > PAUSE_MS)) run = undefined;
    const scrollsOrTicks = key === " " && !run;
    if (panel && key.length === 1 && !scrollsOrTicks) {
      run ??= { panel, draft: panel.draft };
      run.last = event.timeStamp;
      if (!run.isTyping && !controlFor(key)) {
        run.isTyping = true;
        panel.goBackTo(run.draft);
        tell(NOT_A_COMMAND);
      }
    }
    return run?.isTyping && (key.length === 1 || key === "enter");
  }

  function endRun() {
    if (run?.isTyping) tell("");
    run = undefined;
  }

  document.addEventListener("pointerdown", endRun);
  document.addEventListener("keydown", (event) => {
    if (event.isComposing || document.querySelector("dialog[open]")) return;
    const key = nameOf(event);
    const isInField = event.target.matches(TEXT_FIELD);
    if (key === "escape" || key === "tab" || isInField) endRun();
    if (key === "escape") return document.getElementById("work")?.focus({ preventScroll: true });
    if (isInField && !key.endsWith("enter")) return;
    if (isStrayTyping(event, key)) return event.preventDefault();
    const isForTheBrowser = key === "enter" && (event.shiftKey || event.target.matches("a, button, summary"));
    const control = controlFor(key);
    if (isForTheBrowser || !control) return;
    event.preventDefault();
    // A key that is held down, or pressed before the next answer shows, must not mark an answer that nobody has read.
    if ((event.repeat && !control.href) || isBusy()) return;
    if (control.href) goTo(control.href);
    else if (control.matches(TEXT_FIELD)) control.focus();
    else control.click();
    if (control.id === "score") control.select();
  });
}

// Every key of every task, and the list that explains them.
import { h, isTyping } from "../shared/dom";
import type { Host } from "../shared/host";

interface Key {
  /** Key presses as `chordOf` names them. */
  chords: string[];
  /** What is printed on the keys; a name that begins with `key_` is looked up in the wording. */
  shown: string[];
  help: string;
  /** Whether holding the key down repeats it. */
  repeats?: boolean;
}

const letters = (shown: string, help: string): Key => ({
  chords: [...shown.toLowerCase()],
  shown: [...shown],
  help,
});

/** In the order of the list. A task has those keys for which it gives an action. */
export const KEYS = {
  play: { chords: [" "], shown: ["key_space"], help: "help_play" },
  yes: letters("Y", "search_help_yes"),
  no: letters("N", "search_help_no"),
  notSure: letters("U", "not_sure"),
  confidence: letters("C", "tag_help_confidence"),
  playAll: letters("A", "search_help_play_all"),
  rejectHeard: letters("X", "search_help_reject_heard"),
  example: letters("E", "search_help_example"),
  seek: {
    chords: ["arrowleft", "arrowright", "shift+arrowleft", "shift+arrowright"],
    shown: ["←", "→"],
    help: "help_seek",
    repeats: true,
  },
  ends: { chords: ["home", "end"], shown: ["key_home", "key_end"], help: "help_ends" },
  loop: letters("L", "loop"),
  speed: letters("S", "speed"),
  zoom: { chords: ["+", "=", "-"], shown: ["+", "−"], help: "help_zoom" },
  mark: letters("M", "help_mark"),
  label: letters("1234567890", "help_label"),
  findLabel: { chords: ["/"], shown: ["/"], help: "help_find_label" },
  proximity: letters("NFU", "help_proximity"),
  choose: { ...letters("1234567890", "help_choose"), shown: ["1 … 9"] },
  nextQuestion: letters("Q", "help_next_question"),
  step: { chords: ["arrowup", "arrowdown"], shown: ["↑", "↓"], help: "help_select", repeats: true },
  playRegion: letters("P", "help_play_sound"),
  edges: letters("IO", "help_edges"),
  nudge: { ...letters("JK", "help_move"), repeats: true },
  lift: {
    chords: ["shift+arrowup", "shift+arrowdown"],
    shown: ["key_shift", "↑", "↓"],
    help: "help_lift",
    repeats: true,
  },
  top: { ...letters("TG", "help_top"), repeats: true },
  bottom: { ...letters("ED", "help_bottom"), repeats: true },
  delete: { chords: ["delete", "backspace"], shown: ["key_delete"], help: "help_delete" },
  escape: { chords: ["escape"], shown: ["key_escape"], help: "help_escape" },
  undo: { chords: ["mod+z"], shown: ["key_ctrl", "Z"], help: "undo", repeats: true },
  redo: { chords: ["mod+shift+z", "mod+y"], shown: ["key_ctrl", "Y"], help: "redo", repeats: true },
  // Only listed: the page itself listens for it, on every screen.
  submit: { chords: [], shown: ["key_ctrl", "key_enter"], help: "submit" },
} satisfies Record<string, Key>;

type KeyName = keyof typeof KEYS;
export type Actions = { [Name in KeyName]?: false | ((chord: string) => void) };
export type KeyChanges = { [Name in KeyName]?: Partial<Key> };

type Press = Pick<KeyboardEvent, "key" | "code" | "ctrlKey" | "metaKey" | "shiftKey" | "altKey">;

/** A key press as "m", "shift+arrowleft" or "mod+z", whatever the keyboard's layout. */
export function chordOf({ key, code, ctrlKey, metaKey, shiftKey, altKey }: Press): string {
  const digit = /^Digit(\d)$/.exec(code)?.[1];
  const letter = /^Key(\w)$/.exec(code)?.[1];
  // AZERTY's top row needs Shift for digits, and Cyrillic or Greek layouts have no Latin letters.
  const unshiftedDigit = shiftKey ? undefined : digit;
  const name = (unshiftedDigit ?? (/^[ -~]+$/.test(key) ? key : (letter ?? key))).toLowerCase();
  const mod = ctrlKey || metaKey;
  const shift = shiftKey && (mod || name.length > 1);
  return `${altKey ? "alt+" : ""}${mod ? "mod+" : ""}${shift ? "shift+" : ""}${name}`;
}

/** Listen for the keys that have actions, and give their list. `changes` adapt the table's rows. */
export function watchKeys(
  root: HTMLElement,
  { text, signal }: Host,
  actions: Actions,
  changes: KeyChanges = {},
): HTMLElement {
  const keys = (Object.keys(KEYS) as KeyName[]).flatMap((name): (Key & { name: KeyName })[] =>
    actions[name] ? [{ ...KEYS[name], ...changes[name], name }] : [],
  );
  // Space presses a button that was reached with Tab. After a click or a refused Submit, it plays.
  let lastKey = "";
  let tabbed = false;
  const onPointer = () => {
    [lastKey, tabbed] = ["", false];
  };
  const onFocus = () => {
    tabbed = lastKey === "Tab";
  };
  const onKey = (event: KeyboardEvent) => {
    lastKey = event.key;
    if (chordOf(event) === "mod+enter") tabbed = false;
    if (root.closest("[inert]") || document.querySelector("dialog[open]")) return;
    const onControl = (event.target as Element).matches?.("button, summary, a, input");
    if (isTyping(event) || (event.key === " " && tabbed && onControl)) return;
    const chord = chordOf(event);
    const key = keys.find(({ chords }) => chords.includes(chord));
    const act = key && actions[key.name];
    if (!act) return;
    event.preventDefault();
    if (key.repeats || !event.repeat) act(chord);
  };
  addEventListener("pointerdown", onPointer, { signal });
  addEventListener("focusin", onFocus, { signal });
  addEventListener("keydown", onKey, { signal });

  const cap = (name: string) => h("kbd", {}, name.startsWith("key_") ? text(name) : name);
  const rows = keys.map(({ shown, help }) =>
    h("div", {}, h("dt", {}, ...shown.map(cap)), h("dd", {}, text(help))),
  );
  const open = matchMedia("(hover: hover)").matches;
  const summary = h("summary", {}, text("keys"));
  return h("details", { class: "keys", open }, summary, h("dl", {}, ...rows));
}

/** The hint on a control. The list of keys says the same to a screen reader. */
export function keyHint(key: string | undefined): HTMLElement | undefined {
  return key ? h("kbd", { class: "hint", "aria-hidden": "true" }, key) : undefined;
}

import { h, isTyping } from "../shared/dom";
import type { Text } from "../shared/text";

export interface Shortcut {
  /** Keys as `chordOf` names them. */
  chords: string[];
  /** The keys as they are shown. */
  shown: string[];
  help: string;
  run(chord: string): void;
  /** Whether holding the key down repeats it. */
  repeats?: boolean;
}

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

export function watchKeys(root: HTMLElement, shortcuts: Shortcut[], signal: AbortSignal): void {
  // Space presses a button that was reached with Tab. After a click, it plays.
  let tabbed = false;
  const onPointer = () => {
    tabbed = false;
  };
  const onKey = (event: KeyboardEvent) => {
    tabbed ||= event.key === "Tab";
    if (root.closest("[inert]") || document.querySelector("dialog[open]")) return;
    const onControl = (event.target as Element).matches?.("button, summary, a");
    if (isTyping(event) || (event.key === " " && tabbed && onControl)) return;
    const chord = chordOf(event);
    const shortcut = shortcuts.find(({ chords }) => chords.includes(chord));
    if (!shortcut) return;
    event.preventDefault();
    if (shortcut.repeats || !event.repeat) shortcut.run(chord);
  };
  addEventListener("pointerdown", onPointer, { signal });
  addEventListener("keydown", onKey, { signal });
}

/** The hint on a control. The list of keys says the same to a screen reader. */
export function keyHint(key: string | undefined): HTMLElement | undefined {
  return key ? h("kbd", { class: "hint", "aria-hidden": "true" }, key) : undefined;
}

export function keyList(shortcuts: Pick<Shortcut, "shown" | "help">[], text: Text): HTMLElement {
  const rows = shortcuts.map(({ shown, help }) =>
    h("div", {}, h("dt", {}, ...shown.map((key) => h("kbd", {}, key))), h("dd", {}, help)),
  );
  const open = matchMedia("(hover: hover)").matches;
  const summary = h("summary", {}, text("keys"));
  return h("details", { class: "keys", open }, summary, h("dl", {}, ...rows));
}

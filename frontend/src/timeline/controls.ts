// Buttons and lists, as every task that has a track uses them.
import { type Child, fill, h, type IconName, icon, keyedChildren } from "../shared/dom";
import { keyHint } from "./keys";
import "./controls.css";

const DOUBLE_TAP = { milliseconds: 350, pixels: 24 };

let lastTap: PointerEvent | undefined;

export function button(style: string, onclick: () => void): HTMLButtonElement {
  const act = () => element.getAttribute("aria-disabled") !== "true" && onclick();
  const element: HTMLButtonElement = h("button", { type: "button", class: style, onclick: act });
  return element;
}

export function iconButton(sign: IconName, name: string, onclick: () => void, key?: string) {
  const element = button("square", onclick);
  element.append(icon(sign));
  element.title = key ? `${name} (${key})` : name;
  element.setAttribute("aria-label", name);
  return element;
}

/**
 * For a button that puts the next region in the place of the one that it acts on. It ignores the
 * second half of a double click or tap, and a key that is held down.
 */
export function oncePerPress(element: HTMLElement): HTMLElement {
  // Safari counts every tap as a first click, so taps are timed here.
  let secondTap = false;
  element.addEventListener("pointerdown", (event) => {
    const last = lastTap;
    lastTap = event.pointerType === "mouse" ? undefined : event;
    secondTap =
      last !== undefined &&
      event.timeStamp - last.timeStamp < DOUBLE_TAP.milliseconds &&
      Math.hypot(event.clientX - last.clientX, event.clientY - last.clientY) < DOUBLE_TAP.pixels;
  });
  const onClick = (event: MouseEvent) => {
    // A key's click has a count of 0.
    if (event.detail > (secondTap ? 0 : 1)) event.stopImmediatePropagation();
  };
  element.addEventListener("click", onClick, { capture: true });
  element.addEventListener("keydown", (event) => {
    if (event.repeat && event.key === "Enter") event.preventDefault();
  });
  return element;
}

/** Left alone when unchanged, since replacing what is under a pressed pointer loses the click. */
export function caption(element: HTMLElement, sign: IconName | null, words: string, key?: string) {
  if (element.dataset.caption === `${sign} ${words} ${key}`) return element;
  element.dataset.caption = `${sign} ${words} ${key}`;
  fill(element, sign && icon(sign), words, keyHint(key));
  return element;
}

/** Unlike `disabled`, this leaves the keyboard's focus where it is. */
export function enable(element: HTMLElement, enabled: boolean): void {
  element.setAttribute("aria-disabled", String(!enabled));
}

export interface Row {
  /** Must change whenever anything that `build` shows does. */
  key: string;
  selected: boolean;
  style?: string;
  build(): Child[];
}

/** Rows that are unchanged stay in place, and so keep the focus and a click in progress. */
export function showRows(list: HTMLElement, rows: Row[]): void {
  const build = (row: Row) => h("li", { class: row.style }, ...row.build());
  for (const [i, element] of keyedChildren(list, rows, ({ key }) => key, build).entries()) {
    const selected = rows[i]?.selected;
    if (selected === element.classList.contains("selected")) continue;
    element.classList.toggle("selected", selected);
    element.firstElementChild?.setAttribute("aria-current", String(selected));
    if (!selected) continue;
    // Scrolls the list alone: `scrollIntoView` would move the page under a drag.
    const lowest = element.offsetTop + element.offsetHeight - list.clientHeight;
    list.scrollTop = Math.min(element.offsetTop, Math.max(list.scrollTop, lowest));
  }
}

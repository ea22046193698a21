// Small parts that the panels share.

import { type Child, fill, h, type IconName, icon } from "../../shared/dom";
import { keyHint } from "../../timeline/keys";

export interface Panel {
  element: HTMLElement;
  show(): void;
}

export function button(style: string, onclick: () => void): HTMLButtonElement {
  const act = () => element.getAttribute("aria-disabled") !== "true" && onclick();
  const element: HTMLButtonElement = h("button", { type: "button", class: style, onclick: act });
  return element;
}

/** Left alone when unchanged, since replacing what is under a pressed pointer loses the click. */
export function caption(element: HTMLElement, sign: IconName | null, words: string, key?: string) {
  if (element.dataset.caption === `${sign} ${words} ${key}`) return element;
  element.dataset.caption = `${sign} ${words} ${key}`;
  fill(element, sign && icon(sign), words, keyHint(key));
  return element;
}

export function iconButton(sign: IconName, name: string, onclick: () => void): HTMLButtonElement {
  const element = button("square", onclick);
  element.append(icon(sign));
  element.title = name;
  element.setAttribute("aria-label", name);
  return element;
}

/** It can keep the focus, which a `disabled` button would drop. */
export function enable(element: HTMLElement, enabled: boolean): void {
  element.setAttribute("aria-disabled", String(!enabled));
}

/** A list whose rows stay in place while they are unchanged, and so keep the focus. */
export class Rows {
  readonly element = h("ul", { class: "rows" });
  private rows = new Map<string, HTMLElement>();

  /** `key` must change whenever anything that `build` shows does. */
  show(entries: { key: string; selected: boolean; build(): Child[] }[]): void {
    const rows = new Map(
      entries.map(({ key, build }) => [key, this.rows.get(key) ?? h("li", {}, ...build())]),
    );
    for (const [key, row] of this.rows) if (!rows.has(key)) row.remove();
    this.rows = rows;
    let next = this.element.firstElementChild;
    for (const { key, selected } of entries) {
      const row = rows.get(key) as HTMLElement;
      if (row === next) next = row.nextElementSibling;
      else this.element.insertBefore(row, next);
      if (selected === row.classList.contains("selected")) continue;
      row.classList.toggle("selected", selected);
      row.firstElementChild?.setAttribute("aria-current", String(selected));
      if (selected) this.element.scrollTop = row.offsetTop - this.element.clientHeight / 2;
    }
  }
}

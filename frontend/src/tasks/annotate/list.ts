// Every region with its times, in order.
import { fill, h } from "../../shared/dom";
import type { Text } from "../../shared/text";
import type { Look } from "../../timeline/lanes";
import { toolButton } from "../../timeline/toolbar";
import type { Region } from "./annotation";
import { timesOf } from "./wording";

export interface ListListener {
  onSelect(region: Region): void;
  onPlay?(region: Region): void;
  onDelete?(region: Region): void;
}

export interface Entry extends Look {
  /** What the region still needs. */
  note?: string;
}

export class RegionList {
  readonly element: HTMLElement;
  private readonly heading: HTMLElement;
  private readonly rows = h("ol", { class: "rows" });
  private readonly empty: HTMLElement;
  private readonly drawn = new Map<string, HTMLElement>();

  constructor(
    heading: string,
    whenEmpty: string,
    private readonly text: Text,
    private readonly listener: ListListener,
  ) {
    this.heading = h("h2", { tabindex: -1 }, heading);
    this.empty = h("p", { class: "muted empty" }, whenEmpty);
    const head = h("div", { class: "panel-head" }, this.heading);
    this.element = h("div", { class: "card list" }, head, this.empty, this.rows);
  }

  draw(regions: readonly Region[], entry: (region: Region) => Entry, selected?: number): void {
    const focused = this.rows.contains(document.activeElement) && document.activeElement;
    const place = focused && (focused as HTMLElement).dataset.place;
    // Rows that have not changed are kept, so that a click in progress finds its button again.
    const old = new Map(this.drawn);
    this.drawn.clear();
    const rows = regions.map((region, i) => {
      const look = entry(region);
      const content = JSON.stringify([region, look, i]);
      const row = old.get(content) ?? this.row(region, look, i + 1);
      this.drawn.set(content, row);
      row.classList.toggle("selected", region.id === selected);
      row.firstElementChild?.setAttribute("aria-current", String(region.id === selected));
      return row;
    });
    const { children } = this.rows;
    if (rows.length !== children.length || rows.some((row, i) => row !== children[i])) {
      fill(this.rows, ...rows);
      const again = this.rows.querySelector<HTMLElement>(`[data-place="${place}"]`);
      if (focused) (again ?? this.heading).focus({ preventScroll: true });
    }
    this.empty.hidden = regions.length > 0;
    this.revealSelected();
  }

  /** Scrolls the list alone: `scrollIntoView` would move the page under a drag. */
  private revealSelected(): void {
    const row = this.rows.querySelector<HTMLElement>(".selected");
    if (!row) return;
    const lowest = row.offsetTop + row.offsetHeight - this.rows.clientHeight;
    this.rows.scrollTop = Math.min(row.offsetTop, Math.max(this.rows.scrollTop, lowest));
  }

  private row(region: Region, { caption, tone, note }: Entry, number: number): HTMLElement {
    const { text } = this;
    const { onSelect, onPlay, onDelete } = this.listener;
    const buttons = [
      h(
        "button",
        { class: "row-main", onclick: () => onSelect(region) },
        h("span", { class: "number" }, String(number)),
        h("span", { class: "name" }, caption, note && h("span", { class: "note" }, ` ${note}`)),
        h("span", { class: "time muted" }, timesOf(region)),
      ),
      onPlay && toolButton("span", text("play_sound", { number }), () => onPlay(region)),
      onDelete && toolButton("trash", text("delete_sound", { number }), () => onDelete(region)),
    ];
    for (const [i, button] of buttons.entries())
      button?.setAttribute("data-place", `${region.id}-${i}`);
    return h("li", { class: tone }, ...buttons);
  }
}

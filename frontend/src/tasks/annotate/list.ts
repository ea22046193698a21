// Every region with its times, in order.
import { h } from "../../shared/dom";
import type { Text } from "../../shared/text";
import { formatSpan } from "../../shared/time";
import { bandOf, formatBand } from "../../timeline/band";
import { iconButton, oncePerPress, showRows } from "../../timeline/controls";
import type { Sound } from "./annotation";

export interface ListListener {
  onSelect(region: Sound): void;
  onPlay?(region: Sound): void;
  onDelete?(region: Sound): void;
}

interface Look {
  style: string;
  caption: string;
  /** What the region still needs. */
  note?: string;
}

export class SoundList {
  readonly element: HTMLElement;
  private readonly heading: HTMLElement;
  private readonly rows = h("ol", { class: "rows" });
  private readonly empty: HTMLElement;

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

  show(regions: readonly Sound[], lookOf: (region: Sound) => Look, selected?: number): void {
    const focused = this.rows.querySelector<HTMLElement>(":focus");
    const rows = regions.map((region, i) => {
      const look = lookOf(region);
      return {
        key: JSON.stringify([region, look, i]),
        selected: region.id === selected,
        style: look.style,
        build: () => this.buttons(region, look, i + 1),
      };
    });
    this.empty.hidden = regions.length > 0;
    showRows(this.rows, rows);
    if (!focused || focused === document.activeElement) return;
    const again = this.rows.querySelector<HTMLElement>(`[data-place="${focused.dataset.place}"]`);
    (again ?? this.heading).focus({ preventScroll: true });
  }

  private buttons(region: Sound, { caption, note }: Look, number: number) {
    const { text } = this;
    const { onSelect, onPlay, onDelete } = this.listener;
    const band = bandOf(region);
    const frequencies = band && h("span", { class: "frequency" }, formatBand(band, text));
    const buttons = [
      h(
        "button",
        { class: "row-main", onclick: () => onSelect(region) },
        h("span", { class: "number" }, String(number)),
        h("span", { class: "name" }, caption, note && h("span", { class: "note" }, ` ${note}`)),
        h("span", { class: "time muted" }, formatSpan(region), frequencies),
      ),
      onPlay && iconButton("span", text("play_sound", { number }), () => onPlay(region)),
      onDelete &&
        oncePerPress(iconButton("trash", text("delete_sound", { number }), () => onDelete(region))),
    ];
    for (const [i, button] of buttons.entries()) {
      button?.setAttribute("data-place", `${region.id}-${i}`);
    }
    return buttons;
  }
}

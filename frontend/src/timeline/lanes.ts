// Regions as they are drawn: a captioned bar in a lane, and a band over the picture.
import { h, setText } from "../shared/dom";
import type { Region, Span } from "../tasks/annotate/annotation";
import { placeBars } from "./geometry";
import type { Track } from "./track";

export interface Look {
  caption: string;
  /** A class that sets the colour. */
  tone: string;
  unfinished?: boolean;
}

interface Drawn {
  bar: HTMLElement;
  caption: HTMLElement;
  band: HTMLElement;
}

const grips = () =>
  ["onset", "offset"].map((grip) => h("span", { class: "grip", "data-grip": grip }));

export class Lanes {
  // The list beside the track says the same to a screen reader.
  private readonly element = h("div", { class: "lanes", "aria-hidden": "true" });
  private readonly drawn = new Map<number, Drawn>();
  private regions: readonly Region[] = [];

  constructor(
    private readonly track: Track,
    private readonly options: { editable: boolean; bands: boolean; heading?: string },
  ) {
    const { heading, editable } = options;
    if (heading) track.sheet.append(h("div", { class: "lanes-heading" }, h("span", {}, heading)));
    this.element.classList.toggle("editable", editable);
    track.sheet.append(this.element);
  }

  draw(regions: readonly Region[], look: (region: Region, i: number) => Look, selected?: number) {
    this.regions = regions;
    const present = new Set(regions.map((region) => region.id));
    for (const [id, { bar, band }] of this.drawn) {
      if (present.has(id)) continue;
      bar.remove();
      band.remove();
      this.drawn.delete(id);
    }
    for (const [i, region] of regions.entries()) {
      const { bar, band, caption } = this.drawn.get(region.id) ?? this.add(region.id);
      const { tone, unfinished, caption: words } = look(region, i);
      const state = `${tone}${region.id === selected ? " selected" : ""}`;
      bar.className = `region ${state}${unfinished ? " unfinished" : ""}`;
      band.className = `band ${state}`;
      setText(caption, words);
      this.stretch(region.id, region);
    }
    this.arrange();
  }

  /** Show a region over another span, as during a drag. It keeps its lane. */
  stretch(id: number, span: Span): void {
    const drawn = this.drawn.get(id);
    if (drawn) for (const element of [drawn.bar, drawn.band]) this.track.place(element, span);
  }

  arrange(): void {
    const width = this.track.sheet.clientWidth;
    const scale = width / this.track.duration;
    const bars = this.regions.map(({ id, onset, offset }) => ({
      left: onset * scale,
      right: offset * scale,
      captionWidth: this.drawn.get(id)?.caption.scrollWidth ?? 0,
    }));
    let lanes = 0;
    for (const [i, { lane, caption }] of placeBars(bars, width).entries()) {
      const { bar } = this.drawn.get((this.regions[i] as Region).id) as Drawn;
      bar.style.setProperty("--lane", String(lane));
      bar.dataset.caption = caption;
      lanes = Math.max(lanes, lane + 1);
    }
    this.element.style.setProperty("--lanes", String(lanes));
  }

  private add(id: number): Drawn {
    const { editable, bands } = this.options;
    const caption = h("span", { class: "caption", dir: "auto" });
    const bar = h("div", { "data-region": id }, caption, ...(editable ? grips() : []));
    const band = h("div", { "data-region": id }, ...(editable ? grips() : []));
    this.element.append(bar);
    if (bands) this.track.surface.append(band);
    this.drawn.set(id, { bar, caption, band });
    return { bar, caption, band };
  }
}

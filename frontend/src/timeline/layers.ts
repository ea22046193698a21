// Regions as they are drawn: bands over the picture, and captioned bars in lanes under it.
import { h, keyedChildren, setText } from "../shared/dom";
import type { Box } from "./band";
import { placeBars } from "./geometry";
import type { Track } from "./track";

export interface Region extends Box {
  id: string | number;
}

export interface Shape extends Region {
  /** Classes, one of which sets the colour. */
  style: string;
  caption?: string;
}

/** A band that is thinner cannot be gripped, and stands for all of its style in that place. */
const THINNEST_PIXELS = 3;

const grips = () =>
  ["onset", "offset"].map((grip) => h("span", { class: "grip", "data-grip": grip }));

export abstract class Layer {
  protected shapes: Shape[] = [];
  protected selected?: Region["id"];

  constructor(
    protected readonly track: Track,
    protected readonly editable = false,
  ) {
    track.onDraw(() => this.draw());
  }

  show(shapes: Shape[], selected?: Region["id"]): void {
    [this.shapes, this.selected] = [shapes, selected];
    this.draw();
  }

  protected abstract draw(): void;

  /** What each shape's element holds. */
  protected parts(): HTMLElement[] {
    return this.editable ? grips() : [];
  }

  /** Make `parent` hold one element for each shape, over its span. */
  protected place(parent: HTMLElement, shapes: Shape[], kind: string): HTMLElement[] {
    const build = ({ id, caption }: Shape) =>
      h(
        "div",
        { "data-region": id },
        kind === "region" && h("span", { class: "caption", dir: "auto" }, caption),
        ...this.parts(),
      );
    const elements = keyedChildren(parent, shapes, ({ id }) => String(id), build);
    return shapes.map((shape, i) => {
      const element = this.track.place(elements[i] as HTMLElement, shape);
      element.className = `${kind} ${shape.style}${shape.id === this.selected ? " selected" : ""}`;
      return element;
    });
  }
}

export class Bands extends Layer {
  private readonly element = this.track.surface.appendChild(h("div"));

  protected draw(): void {
    const { view, width } = this.track;
    const shown = new Map<Region["id"], Shape>();
    for (const shape of this.shapes) {
      if (shape.offset <= view.onset || shape.onset >= view.offset) continue;
      const [left, right] = [width * view.shareOf(shape.onset), width * view.shareOf(shape.offset)];
      if (right - left >= THINNEST_PIXELS || shape.id === this.selected) shown.set(shape.id, shape);
      else {
        const id = `${shape.style} ${Math.round(left / THINNEST_PIXELS)}`;
        shown.set(id, { ...shape, id, style: `${shape.style} thin` });
      }
    }
    this.place(this.element, [...shown.values()], "band");
  }
}

export class Lanes extends Layer {
  // The list beside the track says the same to a screen reader.
  private readonly element = this.track.sheet.appendChild(
    h("div", { class: this.editable ? "lanes editable" : "lanes", "aria-hidden": "true" }),
  );

  protected draw(): void {
    const { view, width } = this.track;
    const bars = this.place(this.element, this.shapes, "region");
    const scale = width / view.seconds;
    const measured = this.shapes.map(({ onset, offset, caption: words = "" }, i) => {
      const caption = bars[i]?.firstElementChild as HTMLElement;
      setText(caption, words);
      // The caption of a bar that begins out of view stays in view.
      const hidden = (Math.max(0, -this.track.percentOf(onset)) * width) / 100;
      caption.style.setProperty("--hidden", `${hidden}px`);
      return { left: onset * scale, right: offset * scale, caption };
    });
    // A bar keeps its lane while it is dragged.
    if (this.element.closest(".dragging")) return;
    const extents = measured.map((bar) => ({ ...bar, captionWidth: bar.caption.scrollWidth }));
    const placements = placeBars(extents, view.duration * scale);
    for (const [i, { lane, caption }] of placements.entries()) {
      bars[i]?.style.setProperty("--lane", String(lane));
      bars[i]?.setAttribute("data-caption", caption);
    }
    const lanes = Math.max(0, ...placements.map(({ lane }) => lane + 1));
    this.element.style.setProperty("--lanes", String(lanes));
  }
}

// Regions drawn on a spectrogram as boxes, each over its band.
import { h, setText } from "../shared/dom";
import { type Box, heightsOf } from "./band";
import type { FrequencyAxis } from "./frequency";
import { Layer } from "./layers";
import type { Track } from "./track";
import "./boxes.css";

const NARROWEST_NAMED_PIXELS = 44;

/** Sides first, so that the corners lie over them. */
const GRIPS = [
  ...["onset", "offset"].map((edge) => ({ "data-grip": edge })),
  ...["low_hz", "high_hz"].flatMap((side) => [
    { "data-side": side },
    ...["onset", "offset"].map((edge) => ({ "data-grip": edge, "data-side": side })),
  ]),
].sort((a, b) => Object.keys(a).length - Object.keys(b).length);

export function placeBand(element: HTMLElement, box: Box, axis: FrequencyAxis): void {
  const [low, high] = heightsOf(box, axis);
  element.style.top = `${100 * (1 - high)}%`;
  element.style.height = `${100 * (high - low)}%`;
}

export class Boxes extends Layer {
  // The list beside the track says the same to a screen reader.
  private readonly element = this.track.surface.appendChild(h("div", { "aria-hidden": "true" }));

  /** `style` is a further class for every box. */
  constructor(
    track: Track,
    private readonly axis: FrequencyAxis,
    editable = false,
    private readonly style = "",
  ) {
    super(track, editable);
    track.element.classList.add(editable ? "draws-boxes" : "shows-boxes");
  }

  protected override parts(): HTMLElement[] {
    const grips = this.editable ? GRIPS.map((grip) => h("span", { class: "knob", ...grip })) : [];
    return [h("span", { class: "box-name", dir: "auto" }), ...grips];
  }

  protected draw(): void {
    const { view, width } = this.track;
    const area = (box: Box) => {
      const [low, high] = heightsOf(box, this.axis);
      return (box.offset - box.onset) * (high - low);
    };
    // Smaller boxes lie over larger ones, so that each can be clicked.
    const shown = this.shapes
      .filter(({ onset, offset }) => offset > view.onset && onset < view.offset)
      .sort((a, b) => area(b) - area(a));
    const elements = this.place(this.element, shown, `box ${this.style}`);
    for (const [i, shape] of shown.entries()) {
      const element = elements[i] as HTMLElement;
      placeBand(element, shape, this.axis);
      element.classList.toggle("at-top", heightsOf(shape, this.axis)[1] > 0.9);
      // Its bar in the lanes names a box that is too narrow to name itself.
      const pixels = (width * (shape.offset - shape.onset)) / view.seconds;
      const name = pixels < NARROWEST_NAMED_PIXELS ? "" : shape.caption;
      setText(element.firstElementChild as Element, name ?? "");
    }
  }
}

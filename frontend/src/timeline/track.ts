// A picture with its time axis and playhead. Only the view is drawn, so length costs nothing.
import { fill, h } from "../shared/dom";
import { clamp, formatTime, type Span } from "../shared/time";
import { axisStep } from "./geometry";
import type { Picture } from "./pictures";
import type { Viewport } from "./viewport";
import "./track.css";

const PIXELS_A_CHARACTER = 8;

export class Track {
  readonly element: HTMLElement;
  /** The picture, the axis, and any lanes under them. */
  readonly sheet: HTMLElement;
  /** The part of the sheet that the picture fills. */
  readonly surface: HTMLElement;
  /** In pixels, as last drawn. */
  width = 0;
  /** While a pointer is down on the track, the view does not follow the playhead. */
  held = false;
  private picture?: Picture;
  private position = 0;
  private frame = 0;
  private readonly axis = h("div", { class: "axis", "aria-hidden": "true" });
  private readonly playhead = h("div", { class: "playhead" });
  private readonly layers: (() => void)[] = [];

  constructor(
    readonly view: Viewport,
    name: string,
    private readonly signal: AbortSignal,
  ) {
    const range = { "aria-valuemin": 0, "aria-valuemax": view.duration };
    const slider = { role: "slider", tabindex: 0, "aria-label": name, ...range };
    this.surface = h("div", { class: "surface", ...slider });
    this.sheet = h("div", { class: "sheet" }, this.surface, this.axis, this.playhead);
    this.element = h("div", { class: "track", dir: "ltr" }, this.sheet);
    this.element.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
    view.onChange(() => this.drawSoon());
    const resized = new ResizeObserver(() => this.drawSoon());
    resized.observe(this.surface);
    signal.addEventListener("abort", () => resized.disconnect());
    this.showPosition(0, false);
  }

  /** Call once `element` is in the page. */
  show(picture: Picture | undefined): Promise<void> {
    this.picture = picture;
    picture?.element.classList.add("picture");
    this.element.classList.toggle("light", picture?.isLight ?? false);
    if (picture) this.surface.prepend(picture.element);
    return this.draw();
  }

  /** Called after each drawing, as the view or the width may have changed. */
  onDraw(layer: () => void): void {
    this.layers.push(layer);
  }

  timeAt(clientX: number): number {
    const { left, width } = this.sheet.getBoundingClientRect();
    return this.view.onset + ((clientX - left) / width) * this.view.seconds;
  }

  scrollBy(pixels: number): void {
    this.view.moveTo(this.view.onset + (pixels / this.width) * this.view.seconds);
  }

  /** Stretch an element of the sheet over a span. */
  place(element: HTMLElement, { onset, offset }: Span): HTMLElement {
    const left = this.percentOf(onset);
    element.style.left = `${left}%`;
    element.style.width = `${this.percentOf(offset) - left}%`;
    return element;
  }

  /** Far out of view is cut short, as a browser cannot lay out a zoomed week. */
  percentOf(seconds: number): number {
    return 100 * clamp(this.view.shareOf(seconds), -2, 3);
  }

  showPosition(seconds: number, playing: boolean): void {
    this.position = seconds;
    this.playhead.style.left = `${this.percentOf(seconds)}%`;
    // A screen reader would talk over the recording if the value ran on during playback.
    if (playing) return;
    this.surface.setAttribute("aria-valuenow", seconds.toFixed(2));
    this.surface.setAttribute("aria-valuetext", formatTime(seconds));
  }

  private drawSoon(): void {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      this.draw();
    });
  }

  private async draw(): Promise<void> {
    this.width = this.surface.clientWidth;
    if (this.signal.aborted || !this.width) return;
    const complete = this.picture?.draw(this.view, this.width, () => this.drawSoon());
    this.playhead.style.left = `${this.percentOf(this.position)}%`;
    this.drawAxis();
    for (const layer of this.layers) layer();
    this.element.dataset.drawn = String((await complete) ?? false);
  }

  private drawAxis(): void {
    const { view, width } = this;
    const step = axisStep(width / view.seconds, view.duration);
    const ticks = [];
    for (let half = Math.ceil((2 * view.onset) / step); half * step < 2 * view.offset; half++) {
      const seconds = (half * step) / 2;
      const label = formatTime(seconds, Math.max(0, Math.ceil(-Math.log10(step) - 1e-9)));
      const fits = (1 - view.shareOf(seconds)) * width > PIXELS_A_CHARACTER * label.length;
      const tick = h("span", {}, half % 2 === 0 && fits && label);
      tick.style.left = `${this.percentOf(seconds)}%`;
      ticks.push(tick);
    }
    fill(this.axis, ...ticks);
  }

  private onWheel(event: WheelEvent): void {
    if (this.view.seconds === this.view.duration) return;
    if (!event.shiftKey && Math.abs(event.deltaX) <= Math.abs(event.deltaY)) return;
    event.preventDefault();
    this.scrollBy(event.deltaX || event.deltaY);
  }
}

// The navigation map and the zoomed track. Only what is in view is drawn, so length costs nothing.

import { fill, h } from "../../shared/dom";
import type { Text } from "../../shared/text";
import { clamp, formatTime } from "../../shared/time";
import { axisStep } from "../../timeline/geometry";
import { paintMarks, Waveform } from "../../timeline/pictures";
import type { Item, Span } from "./types";

const USUAL_SECONDS = 16;
const CLOSEST_SECONDS = 1;
/** A region that fills less of the view is too thin to grip, and is only painted. */
const THINNEST_BAND = 0.003;

export class Timeline {
  readonly map: HTMLElement;
  /** The zoomed track. */
  readonly element: HTMLElement;
  readonly sheet: HTMLElement;
  readonly surface: HTMLElement;
  /** What is on the track; an element's `data-region` is its place here. */
  shown: Item[] = [];
  private start = 0;
  private seconds: number;
  private position = 0;
  private items: Item[] = [];
  private selected?: string;
  private sketch?: Span & { id?: string };
  private frame = 0;
  private readonly waveform: Waveform;
  private readonly mapWaveform: Waveform;
  private readonly canvas = h("canvas");
  private readonly mapCanvas = h("canvas");
  private readonly marks = h("canvas", { class: "search-marks" });
  private readonly mapMarks = h("canvas", { class: "search-marks" });
  private readonly window = h("div", { class: "search-window" });
  private readonly bands = h("div");
  private readonly axes = [0, 1].map(() =>
    h("div", { class: "search-axis", "aria-hidden": "true" }),
  );
  private readonly heads = [0, 1].map(() => h("div", { class: "search-head" }));

  constructor(
    api: string,
    readonly duration: number,
    text: Text,
    onJump: (seconds: number) => void,
    signal: AbortSignal,
  ) {
    this.seconds = Math.min(USUAL_SECONDS, duration);
    this.waveform = new Waveform(api, duration, () => this.redraw(), signal);
    this.mapWaveform = new Waveform(api, duration, () => this.drawMap(), signal);
    this.mapWaveform.prefetch({ onset: 0, offset: duration });
    const slider = { role: "slider", tabindex: 0, "aria-valuemin": 0, "aria-valuemax": duration };
    this.surface = h("div", { ...slider, class: "surface", "aria-label": text("position") });
    this.surface.append(this.canvas, this.marks);
    const [mapHead, head] = this.heads;
    this.sheet = h("div", { class: "search-sheet" }, this.surface, this.bands, head);
    this.element = h("div", { class: "search-track", dir: "ltr" }, this.sheet, this.axes[1]);
    const strip = h(
      "div",
      { ...slider, class: "search-strip", "aria-label": text("search_map") },
      ...[this.mapCanvas, this.mapMarks, this.window, mapHead],
    );
    this.map = h("div", { class: "search-map", dir: "ltr" }, strip, this.axes[0]);
    this.watchMap(strip, onJump);
    this.element.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
    const resized = new ResizeObserver(() => {
      this.drawMap();
      this.redraw();
    });
    resized.observe(this.element);
    signal.addEventListener("abort", () => resized.disconnect());
    this.showPosition(0, false);
  }

  get view(): Span {
    return { onset: this.start, offset: this.start + this.seconds };
  }

  timeAt(clientX: number): number {
    const { left, width } = this.sheet.getBoundingClientRect();
    return this.start + ((clientX - left) / width) * this.seconds;
  }

  scrollBy(pixels: number): void {
    this.moveTo(this.start + (pixels / this.sheet.clientWidth) * this.seconds);
  }

  canZoom(factor: number): boolean {
    return this.zoomed(factor) !== this.seconds;
  }

  zoom(factor: number, about = this.inView(this.position) ? this.position : undefined): void {
    const share = about === undefined ? 0.5 : (about - this.start) / this.seconds;
    const anchor = this.start + share * this.seconds;
    this.seconds = this.zoomed(factor);
    this.moveTo(anchor - share * this.seconds);
  }

  /** Bring a span into view, zoomed so that its edges can be dragged. */
  reveal(span: Span): void {
    this.seconds = this.secondsFor(span);
    const margin = this.seconds / 10;
    const fits = this.inView(span.onset - margin) && this.inView(span.offset + margin);
    this.moveTo(fits ? this.start : (span.onset + span.offset - this.seconds) / 2);
  }

  prefetch(span: Span): void {
    const seconds = this.secondsFor(span);
    const onset = clamp((span.onset + span.offset - seconds) / 2, 0, this.duration - seconds);
    this.waveform.prefetch({ onset, offset: onset + seconds });
  }

  showItems(items: Item[], selected: string | undefined): void {
    this.items = items;
    this.selected = selected;
    this.drawMapMarks();
    this.drawBands();
  }

  /** A region that is being drawn or dragged. */
  showSketch(span?: Span, id?: string): void {
    this.sketch = span && { onset: span.onset, offset: span.offset, id };
    this.drawBands();
  }

  showPosition(seconds: number, playing: boolean, follow = false): void {
    // The view turns its page with the playhead, unless the person has scrolled away from it.
    const leaves = this.inView(this.position) && seconds > this.start + 0.9 * this.seconds;
    this.position = seconds;
    if (follow && leaves) {
      this.moveTo(seconds - 0.3 * this.seconds);
      this.waveform.prefetch({ onset: this.view.offset, offset: this.view.offset + this.seconds });
    }
    this.drawHeads();
    // A screen reader would talk over the recording if the value ran on during playback.
    for (const slider of playing ? [] : [this.surface, this.mapCanvas.parentElement]) {
      slider?.setAttribute("aria-valuenow", seconds.toFixed(2));
      slider?.setAttribute("aria-valuetext", formatTime(seconds));
    }
  }

  /** Centre a moment, unless it is in view. */
  keepInView(seconds: number): void {
    if (!this.inView(seconds)) this.moveTo(seconds - this.seconds / 2);
  }

  private inView(seconds: number): boolean {
    return seconds >= this.start && seconds <= this.start + this.seconds;
  }

  /** Views last a power of two seconds, so that their tiles are used again. */
  private zoomed(factor: number): number {
    const power = 2 ** Math.ceil(Math.log2(this.seconds)) / factor;
    return Math.min(Math.max(power, CLOSEST_SECONDS), this.duration);
  }

  private secondsFor({ onset, offset }: Span): number {
    const least = 2 ** Math.ceil(Math.log2(1.25 * (offset - onset)));
    return Math.min(clamp(this.seconds, least, Math.max(2 * USUAL_SECONDS, least)), this.duration);
  }

  private moveTo(start: number): void {
    this.start = clamp(start, 0, this.duration - this.seconds);
    this.redraw();
  }

  private redraw(): void {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      this.element.dataset.drawn = String(this.waveform.paint(this.canvas, this.view));
      place(this.window, this.view, { onset: 0, offset: this.duration });
      drawAxis(this.axes[1], this.view);
      this.drawBands();
      this.drawHeads();
    });
  }

  private drawMap(): void {
    const whole = { onset: 0, offset: this.duration };
    this.map.dataset.drawn = String(this.mapWaveform.paint(this.mapCanvas, whole));
    drawAxis(this.axes[0], whole);
    this.drawMapMarks();
  }

  /** Finds stand on the map's lower edge and suggestions hang from its upper one. */
  private drawMapMarks(): void {
    const whole = { onset: 0, offset: this.duration };
    paintMarks(this.mapMarks, this.items, whole, { target: [0.4, 1], none: [0, 0.4] });
  }

  private drawHeads(): void {
    const shares = [this.position / this.duration, (this.position - this.start) / this.seconds];
    this.heads.forEach((head, index) => {
      head.style.left = `${100 * clamp(shares[index] ?? 0, -1, 2)}%`;
    });
  }

  private drawBands(): void {
    const { view, sketch, selected } = this;
    const inView = this.items.filter((i) => i.offset > view.onset && i.onset < view.offset);
    const isBand = ({ id, onset, offset }: Item) =>
      id === selected || offset - onset >= THINNEST_BAND * this.seconds;
    const thin = inView.filter((item) => !isBand(item));
    paintMarks(this.marks, thin, view, { target: [0, 1], none: [0, 1] });
    this.shown = inView.filter(isBand);
    const bands = this.shown.map((item, index) => {
      const isSelected = item.id === selected;
      const band = h(
        "div",
        {
          class: isSelected ? "search-band selected" : "search-band",
          "data-verdict": item.verdict,
          "data-region": index,
        },
        ...["onset", "offset"].map((grip) => h("div", { "data-grip": grip })),
      );
      return place(band, sketch?.id === item.id ? sketch : item, view);
    });
    const drawn = sketch && !sketch.id && h("div", { class: "search-band", "data-verdict": "new" });
    fill(this.bands, ...bands, drawn && place(drawn, sketch, view));
  }

  private onWheel(event: WheelEvent): void {
    const sideways = event.shiftKey ? event.deltaX || event.deltaY : event.deltaX;
    if (!event.shiftKey && Math.abs(event.deltaX) <= Math.abs(event.deltaY)) return;
    event.preventDefault();
    this.scrollBy(sideways);
  }

  private watchMap(strip: HTMLElement, onJump: (seconds: number) => void): void {
    const timeOf = ({ clientX }: PointerEvent) => {
      const { left, width } = strip.getBoundingClientRect();
      return clamp((clientX - left) / width, 0, 1) * this.duration;
    };
    const look = (event: PointerEvent) => {
      if (strip.hasPointerCapture(event.pointerId)) this.moveTo(timeOf(event) - this.seconds / 2);
    };
    strip.addEventListener("pointerdown", (event) => {
      if (event.button === 0) strip.setPointerCapture(event.pointerId);
      look(event);
    });
    strip.addEventListener("pointermove", look);
    strip.addEventListener("pointerup", (event) => {
      if (strip.hasPointerCapture(event.pointerId)) onJump(timeOf(event));
    });
    strip.addEventListener("keydown", (event) => {
      const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (!direction || event.altKey) return;
      event.preventDefault();
      event.stopPropagation();
      onJump(this.position + (direction * this.duration) / (event.shiftKey ? 10 : 100));
    });
  }
}

function place(element: HTMLElement, span: Span, view: Span): HTMLElement {
  const percent = (seconds: number) =>
    clamp((100 * (seconds - view.onset)) / (view.offset - view.onset), -10, 110);
  element.style.left = `${percent(span.onset)}%`;
  element.style.width = `${percent(span.offset) - percent(span.onset)}%`;
  return element;
}

function drawAxis(axis: HTMLElement | undefined, view: Span): void {
  if (!axis?.clientWidth) return;
  const pixelsPerSecond = axis.clientWidth / (view.offset - view.onset);
  let step = axisStep(0.8 * pixelsPerSecond);
  while (step * pixelsPerSecond < 64) step *= 2;
  const ticks = [];
  for (let count = Math.ceil(view.onset / step); count * step < view.offset; count++) {
    const left = (count * step - view.onset) * pixelsPerSecond;
    const tick = h("span", {}, formatTime(count * step, step < 1 ? 1 : 0));
    tick.style.left = `${left}px`;
    if (left < axis.clientWidth - 56) ticks.push(tick);
  }
  fill(axis, ...ticks);
}

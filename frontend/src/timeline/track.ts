// The picture of a recording with its time axis and playhead. wavesurfer.js draws, zooms and
// scrolls it; it is given the server's peaks and never the audio.
import WaveSurfer from "wavesurfer.js";
import Timeline from "wavesurfer.js/plugins/timeline";
import { loadMedia, preloadMedia } from "../playback/media";
import { h } from "../shared/dom";
import type { Text } from "../shared/text";
import { clamp, formatTime } from "../shared/time";
import type { Span } from "../tasks/annotate/annotation";
import { axisStep, deepestZoom, timeAt } from "./geometry";
import "./track.css";

export interface Picture {
  duration: number;
  visualization: "waveform" | "spectrogram" | "none";
  peaks: string | null;
  spectrogram: string | null;
  /** Hertz, and the share of the height from the bottom. */
  frequency_ticks: [number, number][];
}

const AXIS_HEIGHT = 26;
/** What the rest of the screen needs, if the labels are to be in view with the picture. */
const CONTROLS_HEIGHT = 556;
const LEAST_TICK_GAP = 0.1;

export class Track {
  readonly element: HTMLElement;
  /** As wide as the zoomed recording, and scrolled with it. */
  readonly sheet: HTMLElement;
  /** The part of the sheet that the picture fills. */
  readonly surface: HTMLElement;
  zoom = 1;
  /** Called when the sheet's width has changed. */
  onLayout = () => {};
  private readonly playhead = h("div", { class: "playhead" });
  private surfer?: WaveSurfer;
  private axis?: InstanceType<typeof Timeline>;

  constructor(
    private readonly picture: Picture,
    text: Text,
    private readonly signal: AbortSignal,
  ) {
    this.surface = h("div", {
      class: "surface",
      role: "slider",
      tabindex: 0,
      "aria-label": text("position"),
      "aria-valuemin": 0,
      "aria-valuemax": picture.duration,
    });
    this.sheet = h("div", { class: "sheet" }, this.surface, h("div", { class: "axis" }));
    this.sheet.append(this.playhead);
    this.element = h(
      "div",
      { class: "track", dir: "ltr", "data-visualization": picture.visualization },
      picture.visualization === "spectrogram" && frequencyAxis(picture.frequency_ticks, text),
    );
    this.element.style.setProperty("--axis-height", `${AXIS_HEIGHT}px`);
    this.showPosition(0, false);
    for (const url of [picture.peaks, picture.spectrogram]) if (url) preloadMedia(url);
  }

  get duration(): number {
    return this.picture.duration;
  }

  get canZoomIn(): boolean {
    return this.zoom < deepestZoom(this.duration, this.element.clientWidth || 1);
  }

  /** Call once `element` is in the page. */
  async mount(): Promise<void> {
    await Promise.all([this.drawTrack(), this.loadSpectrogram()]);
  }

  timeAt(clientX: number): number {
    return timeAt(clientX, this.sheet.getBoundingClientRect(), this.duration);
  }

  /** Stretch an element of the sheet over a span. */
  place(element: HTMLElement, { onset, offset }: Span): void {
    element.style.left = `${(100 * onset) / this.duration}%`;
    element.style.width = `${(100 * (offset - onset)) / this.duration}%`;
  }

  showPosition(seconds: number, playing: boolean): void {
    this.playhead.style.left = `${(100 * seconds) / this.duration}%`;
    // A screen reader would talk over the recording if the value ran on during playback.
    if (playing) return;
    this.surface.setAttribute("aria-valuenow", seconds.toFixed(2));
    this.surface.setAttribute("aria-valuetext", formatTime(seconds));
  }

  /** Scroll, if need be, so that a moment is in view. */
  reveal(seconds: number): void {
    if (!this.surfer || this.zoom === 1 || this.shareOfView(seconds) !== undefined) return;
    this.scrollTo(seconds, 0.1);
  }

  scrollBy(pixels: number): void {
    this.surfer?.setScroll(this.surfer.getScroll() + pixels);
  }

  /** Zoom about a moment, which stays where it is if it was in view. */
  setZoom(zoom: number, about: number): void {
    const share = this.shareOfView(about) ?? 0.5;
    this.zoom = zoom;
    this.layOut();
    this.scrollTo(about, share);
  }

  private async drawTrack(): Promise<void> {
    const surfer = WaveSurfer.create({
      container: this.element,
      height: this.fitHeight(),
      waveColor: "#3d5a7a",
      normalize: true,
      interact: false,
      cursorWidth: 0,
      cspNonce: document.querySelector<HTMLElement>("script[nonce]")?.nonce,
    });
    this.surfer = surfer;
    this.signal.addEventListener("abort", () => surfer.destroy());
    // Through a slot the sheet scrolls inside wavesurfer's shadow root, yet keeps the page's styles.
    const wrapper = surfer.getWrapper();
    wrapper.append(h("slot"));
    (wrapper.getRootNode() as ShadowRoot).host.append(this.sheet);
    const peaks = await this.loadPeaks();
    await surfer.load("", [peaks ?? [0]], this.duration);
    surfer.on("resize", () => this.layOut());
    this.drawAxis();
  }

  private shareOfView(seconds: number): number | undefined {
    if (!this.surfer) return;
    const share = (seconds / this.duration) * this.zoom;
    const inView = share - this.surfer.getScroll() / this.surfer.getWidth();
    return inView >= -0.001 && inView <= 1.001 ? inView : undefined;
  }

  private scrollTo(seconds: number, shareOfView: number): void {
    const views = (seconds / this.duration) * this.zoom - shareOfView;
    this.surfer?.setScroll(views * this.surfer.getWidth());
  }

  private layOut(): void {
    const minPxPerSec = this.zoom === 1 ? 0 : this.pixelsPerSecond;
    this.surfer?.setOptions({ minPxPerSec, height: this.fitHeight() });
    this.element.classList.toggle("zoomed", this.zoom > 1);
    this.drawAxis();
    this.onLayout();
  }

  private get pixelsPerSecond(): number {
    return ((this.surfer?.getWidth() ?? 0) * this.zoom) / this.duration;
  }

  /** Size the picture to the window, and give the height that wavesurfer is to draw. */
  private fitHeight(): number {
    const height = Math.round(
      clamp(Math.min(innerHeight - CONTROLS_HEIGHT, 0.4 * innerWidth), 180, 360),
    );
    this.element.style.setProperty("--picture-height", `${height}px`);
    return this.picture.visualization === "waveform" ? height : 0;
  }

  private drawAxis(): void {
    const step = axisStep(this.pixelsPerSecond);
    this.axis?.destroy();
    this.axis = this.surfer?.registerPlugin(
      Timeline.create({
        height: AXIS_HEIGHT,
        timeInterval: step / 2,
        primaryLabelInterval: step,
        secondaryLabelInterval: step,
        secondaryLabelOpacity: 1,
        style: { fontSize: "12px", overflow: "visible" },
        formatTimeCallback: (seconds) => formatTime(seconds, step < 1 ? 1 : 0),
      }),
    );
  }

  private async loadPeaks(): Promise<number[] | undefined> {
    const { visualization, peaks } = this.picture;
    if (visualization !== "waveform" || !peaks) return;
    return JSON.parse(new TextDecoder().decode((await loadMedia(peaks)).bytes));
  }

  private async loadSpectrogram(): Promise<void> {
    const { visualization, spectrogram } = this.picture;
    if (visualization !== "spectrogram" || !spectrogram) return;
    const { bytes, type } = await loadMedia(spectrogram);
    const bitmap = await createImageBitmap(new Blob([bytes], { type }));
    // An <img> would leave its pixels in the browser's cache, 2 MB for every trial.
    const canvas = h("canvas", { width: bitmap.width, height: bitmap.height });
    canvas.getContext("2d")?.drawImage(bitmap, 0, 0);
    bitmap.close();
    this.surface.prepend(canvas);
  }
}

function frequencyAxis(ticks: Picture["frequency_ticks"], text: Text): HTMLElement {
  const spaced: typeof ticks = [];
  for (const tick of [...ticks].sort((a, b) => b[1] - a[1])) {
    if ((spaced.at(-1)?.[1] ?? 2) - tick[1] >= LEAST_TICK_GAP) spaced.push(tick);
  }
  const labels = spaced.map(([hertz, share]) => {
    const unit = hertz < 1000 ? "hertz" : "kilohertz";
    const label = h("span", {}, text(unit, { value: hertz < 1000 ? hertz : hertz / 1000 }));
    label.style.bottom = `${100 * clamp(share, 0.04, 0.96)}%`;
    return label;
  });
  return h("div", { class: "frequencies", "aria-hidden": "true" }, ...labels);
}

// Marking, moving and resizing regions on a track: by pointer, by key and by typed times.
// What the regions mean, and where they are kept, is the task's own.
import { h, setText } from "../shared/dom";
import type { Host } from "../shared/host";
import { clamp, formatTime, parseTime } from "../shared/time";
import {
  type Box,
  bandBetween,
  bandOf,
  formatBox,
  lifted,
  parseHertz,
  type Side,
  withSide,
} from "./band";
import { Boxes, placeBand } from "./boxes";
import { button, caption, enable, iconButton } from "./controls";
import { EdgeFields, type Field, isSide } from "./edge-fields";
import type { FrequencyAxis } from "./frequency";
import { dragged, type Edge, type Grip, SHORTEST_SECONDS, spanBetween, withEdge } from "./geometry";
import { watchGestures } from "./gestures";
import type { Actions } from "./keys";
import { Bands, Lanes, type Layer, type Region, type Shape } from "./layers";
import type { Track } from "./track";

/** A task's regions. After any change the task calls the editor's `show`. */
export interface RegionStore<R extends Region> {
  readonly selected: R | undefined;
  readonly canUndo: boolean;
  readonly canRedo?: boolean;
  select(id: R["id"] | undefined): void;
  create(span: Box): void;
  reshape(region: R, span: Box, edit: "move" | "resize"): void;
  remove(region: R): void;
  undo(): void;
  redo?(): void;
}

export interface EditorOptions<R> {
  lanes: boolean;
  undo: boolean;
  /** With the picture's axis, regions are boxes. */
  axis?: FrequencyAxis;
  /** Seconds. Typing or zooming in can bring a region down to this length. */
  shortest?: number;
  look(region: R): Pick<Shape, "style" | "caption">;
  onTap(seconds: number, region: R | undefined): void;
  onDrag?(region: R | undefined): void;
}

const NUDGE_SECONDS = 0.05;
const FINE_STEP_SECONDS = 0.01;
/** As shares of the picture's height. */
const [LIFT, FINE_LIFT] = [0.025, 0.005];
const SIDE_KEYS: Record<string, [Side, number]> = {
  t: ["high_hz", LIFT],
  g: ["high_hz", -LIFT],
  e: ["low_hz", LIFT],
  d: ["low_hz", -LIFT],
};

export class RegionEditor<R extends Region> {
  readonly markButton = button("mark", () => this.mark());
  readonly historyButtons: HTMLElement | false;
  readonly edges: EdgeFields;
  private readonly undoButton: HTMLElement;
  private readonly redoButton: HTMLElement;
  private readonly layers: Layer[];
  private readonly sketch = h("div", { class: "band sketch", hidden: true });
  private readonly readout = h("p", { class: "readout time", hidden: true });
  private regions: readonly R[] = [];
  /** Where a region begun with the Mark button starts. */
  private markedAt?: number;
  /** The span under the pointer: a region's, or with no `id` a new one's. */
  private drag?: Box & { id?: R["id"] };

  constructor(
    private readonly store: RegionStore<R>,
    private readonly track: Track,
    private readonly player: { position: number; on(type: "change", listener: () => void): void },
    private readonly host: Host,
    private readonly options: EditorOptions<R>,
  ) {
    const { text } = host;
    const { axis } = options;
    const onPicture = axis ? new Boxes(track, axis, true) : new Bands(track, true);
    if (axis) this.sketch.className = "box sketch";
    this.layers = [onPicture, ...(options.lanes ? [new Lanes(track, true)] : [])];
    track.surface.append(this.sketch);
    track.element.append(this.readout);
    this.undoButton = iconButton("undo", text("undo"), () => store.undo());
    this.redoButton = iconButton("redo", text("redo"), () => store.redo?.());
    this.historyButtons =
      options.undo && h("div", { class: "joined" }, this.undoButton, store.redo && this.redoButton);
    const typing = {
      onType: (field: Field, typed: string) =>
        isSide(field)
          ? this.typeSide(field, parseHertz(typed))
          : this.typeEdge(field, parseTime(typed)),
      onStep: (field: Field, steps: number) =>
        isSide(field)
          ? this.lift(field, steps * FINE_LIFT)
          : this.shift(field, steps * this.inView(FINE_STEP_SECONDS)),
      onLeave: () => track.surface.focus({ preventScroll: true }),
    };
    this.edges = new EdgeFields(host, typing, axis !== undefined);
    player.on("change", () => this.drawSketch());
    track.onDraw(() => this.drawSketch());
    this.watchPointer();
  }

  get isMarking(): boolean {
    return this.markedAt !== undefined;
  }

  get actions(): Actions {
    const { store, options } = this;
    const liftSide = (chord: string) => SIDE_KEYS[chord] && this.lift(...SIDE_KEYS[chord]);
    return {
      mark: () => this.mark(),
      edges: (chord) => this.setEdge(chord === "i" ? "onset" : "offset", this.player.position),
      nudge: (chord) => this.shift("body", (chord === "j" ? -1 : 1) * this.inView(NUDGE_SECONDS)),
      lift: options.axis && ((chord) => this.lift("body", chord.endsWith("up") ? LIFT : -LIFT)),
      top: options.axis && liftSide,
      bottom: options.axis && liftSide,
      delete: () => store.selected && store.remove(store.selected),
      escape: () => (this.isMarking ? this.markAt(undefined) : store.select(undefined)),
      undo: options.undo && (() => store.undo()),
      redo: options.undo && store.redo && (() => store.redo?.()),
    };
  }

  show(regions: readonly R[] = this.regions): void {
    const { store, drag } = this;
    const { selected } = store;
    this.regions = regions;
    const shapes = regions.map((region) => {
      const box: Box = region.id === drag?.id ? { ...region, ...drag } : region;
      const { onset, offset } = box;
      return { id: region.id, onset, offset, ...bandOf(box), ...this.options.look(region) };
    });
    this.track.element.classList.toggle("dragging", drag !== undefined);
    for (const layer of this.layers) layer.show(shapes, selected?.id);
    this.drawSketch();
    this.readout.hidden = !drag;
    if (drag) setText(this.readout, formatBox(drag, this.host.text));
    this.edges.show(selected);
    const name = this.host.text(this.isMarking ? "mark_end" : "mark_start");
    caption(this.markButton, "plus", name, "M").classList.toggle("marking", this.isMarking);
    enable(this.undoButton, store.canUndo);
    enable(this.redoButton, store.canRedo ?? false);
  }

  private get duration(): number {
    return this.track.view.duration;
  }

  private get shortest(): number {
    return this.options.shortest ?? SHORTEST_SECONDS;
  }

  /** What a drag or a mark may give: about two pixels, so that a slip leaves something to see. */
  private get shortestDrawn(): number {
    return clamp(this.track.view.seconds / 500, this.shortest, SHORTEST_SECONDS);
  }

  /** A step, made smaller in a view so short that it would be a leap. */
  private inView(seconds: number): number {
    return Math.max(0.001, seconds * Math.min(1, 2 * this.track.view.seconds));
  }

  /** Begin a region at the playhead, or end the one that was begun. */
  private mark(): void {
    const [from, now] = [this.markedAt, this.player.position];
    if (from !== undefined && Math.abs(now - from) >= this.shortestDrawn) {
      const { axis } = this.options;
      const span = spanBetween(from, now, this.duration, this.shortestDrawn);
      this.store.create({ ...span, ...(axis && bandBetween(0, 1, axis)) });
    }
    this.markAt(from === undefined ? now : undefined);
  }

  private markAt(seconds: number | undefined): void {
    this.markedAt = seconds;
    this.show();
  }

  private typeEdge(edge: Edge, seconds: number): void {
    const { text, say } = this.host;
    const possible = edge === "onset" ? seconds < this.duration : seconds > 0;
    if (possible) {
      this.setEdge(edge, seconds);
      this.track.view.keepInView(Math.min(seconds, this.duration));
    } else say(text("time_invalid", { end: formatTime(this.duration) }));
  }

  private setEdge(edge: Edge, seconds: number): void {
    const { selected } = this.store;
    if (!selected) return;
    this.reshape(selected, withEdge(selected, edge, seconds, this.duration, this.shortest), edge);
  }

  private shift(grip: Grip, seconds: number): void {
    const { selected } = this.store;
    if (!selected) return;
    this.reshape(selected, dragged(selected, grip, seconds, this.duration, this.shortest), grip);
  }

  private typeSide(side: Side, hertz: number): void {
    const [{ selected }, { axis }] = [this.store, this.options];
    if (!selected || !axis) return;
    const band = withSide(selected, side, hertz, axis);
    if (band)
      this.reshape(selected, { onset: selected.onset, offset: selected.offset, ...band }, side);
    else
      this.host.say(this.host.text("frequency_invalid", { low: axis.low_hz, high: axis.high_hz }));
  }

  private lift(grip: Side | "body", share: number): void {
    const [{ selected }, { axis }] = [this.store, this.options];
    if (!selected || !axis) return;
    const { onset, offset } = selected;
    this.reshape(selected, { onset, offset, ...lifted(selected, grip, share, axis) }, grip);
  }

  private reshape(region: R, span: Box, grip: Grip | Side): void {
    this.store.reshape(region, span, grip === "body" ? "move" : "resize");
  }

  private drawSketch(): void {
    const { drag, markedAt } = this;
    const marked =
      markedAt !== undefined &&
      spanBetween(markedAt, this.player.position, this.duration, this.shortestDrawn);
    const span = drag && drag.id === undefined ? drag : marked;
    this.sketch.hidden = !span;
    if (span) this.track.place(this.sketch, span);
    if (span && this.options.axis) placeBand(this.sketch, span, this.options.axis);
  }

  private watchPointer(): void {
    const find = (id: string | undefined) => this.regions.find((r) => String(r.id) === id);
    const showDrag = (drag?: typeof this.drag) => {
      this.drag = drag;
      this.show();
    };
    watchGestures(this.track, this.host.signal, {
      axis: this.options.axis,
      shortest: () => this.shortestDrawn,
      spanOf: find,
      onTap: (seconds, id, onPicture) => {
        // A drag inside the selected box moves it, so a finger needs a way to let go of it.
        if (this.options.axis && onPicture && id === undefined) this.store.select(undefined);
        this.options.onTap(seconds, find(id));
      },
      onDrag: (span, id) => {
        if (!this.drag) this.options.onDrag?.(find(id));
        showDrag({ ...span, id: find(id)?.id ?? id });
      },
      onDrop: (span, id, edit) => {
        showDrag();
        // Looked up again, as a key may have changed or deleted it during the drag.
        const region = find(id);
        if (region) this.store.reshape(region, span, edit);
        else if (id === undefined) this.store.create(span);
      },
      onCancel: showDrag,
    });
  }
}

// Marking, moving and resizing regions on a track: by pointer, by key and by typed times.
// What the regions mean, and where they are kept, is the task's own.
import { h, setText } from "../shared/dom";
import type { Host } from "../shared/host";
import { formatSpan, formatTime, type Span } from "../shared/time";
import { button, caption, enable, iconButton } from "./controls";
import { EdgeFields } from "./edge-fields";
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
  create(span: Span): void;
  reshape(region: R, span: Span, edit: "move" | "resize"): void;
  remove(region: R): void;
  undo(): void;
  redo?(): void;
}

export interface EditorOptions<R> {
  lanes: boolean;
  undo: boolean;
  look(region: R): Pick<Shape, "style" | "caption">;
  onTap(seconds: number, region: R | undefined): void;
  onDrag?(region: R | undefined): void;
}

const NUDGE_SECONDS = 0.05;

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
  private drag?: Span & { id?: R["id"] };

  constructor(
    private readonly store: RegionStore<R>,
    private readonly track: Track,
    private readonly player: { position: number; on(type: "change", listener: () => void): void },
    private readonly host: Host,
    private readonly options: EditorOptions<R>,
  ) {
    const { text } = host;
    this.layers = [new Bands(track, true), ...(options.lanes ? [new Lanes(track, true)] : [])];
    track.surface.append(this.sketch);
    track.element.append(this.readout);
    this.undoButton = iconButton("undo", text("undo"), () => store.undo());
    this.redoButton = iconButton("redo", text("redo"), () => store.redo?.());
    this.historyButtons =
      options.undo && h("div", { class: "joined" }, this.undoButton, store.redo && this.redoButton);
    this.edges = new EdgeFields(host, {
      onType: (edge, seconds) => this.typeEdge(edge, seconds),
      onStep: (edge, seconds) => this.shift(edge, seconds),
      onLeave: () => track.surface.focus({ preventScroll: true }),
    });
    player.on("change", () => this.drawSketch());
    track.onDraw(() => this.drawSketch());
    this.watchPointer();
  }

  get isMarking(): boolean {
    return this.markedAt !== undefined;
  }

  get actions(): Actions {
    const { store, options } = this;
    return {
      mark: () => this.mark(),
      edges: (chord) => this.setEdge(chord === "i" ? "onset" : "offset", this.player.position),
      nudge: (chord) => this.shift("body", chord === "j" ? -NUDGE_SECONDS : NUDGE_SECONDS),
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
      const { onset, offset } = region.id === drag?.id ? drag : region;
      return { id: region.id, onset, offset, ...this.options.look(region) };
    });
    this.track.element.classList.toggle("dragging", drag !== undefined);
    for (const layer of this.layers) layer.show(shapes, selected?.id);
    this.drawSketch();
    this.readout.hidden = !drag;
    if (drag) setText(this.readout, formatSpan(drag));
    this.edges.show(selected);
    const name = this.host.text(this.isMarking ? "mark_end" : "mark_start");
    caption(this.markButton, "plus", name, "M").classList.toggle("marking", this.isMarking);
    enable(this.undoButton, store.canUndo);
    enable(this.redoButton, store.canRedo ?? false);
  }

  private get duration(): number {
    return this.track.view.duration;
  }

  /** Begin a region at the playhead, or end the one that was begun. */
  private mark(): void {
    const [from, now] = [this.markedAt, this.player.position];
    if (from !== undefined && Math.abs(now - from) >= SHORTEST_SECONDS) {
      this.store.create(spanBetween(from, now, this.duration));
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
    if (selected) this.reshape(selected, withEdge(selected, edge, seconds, this.duration), edge);
  }

  private shift(grip: Grip, seconds: number): void {
    const { selected } = this.store;
    if (selected) this.reshape(selected, dragged(selected, grip, seconds, this.duration), grip);
  }

  private reshape(region: R, span: Span, grip: Grip): void {
    this.store.reshape(region, span, grip === "body" ? "move" : "resize");
  }

  private drawSketch(): void {
    const { drag, markedAt } = this;
    const marked =
      markedAt !== undefined && spanBetween(markedAt, this.player.position, this.duration);
    const span = drag && drag.id === undefined ? drag : marked;
    this.sketch.hidden = !span;
    if (span) this.track.place(this.sketch, span);
  }

  private watchPointer(): void {
    const find = (id: string | undefined) => this.regions.find((r) => String(r.id) === id);
    const showDrag = (drag?: typeof this.drag) => {
      this.drag = drag;
      this.show();
    };
    watchGestures(this.track, this.host.signal, {
      spanOf: find,
      onTap: (seconds, id) => this.options.onTap(seconds, find(id)),
      onDrag: (span, id) => {
        if (!this.drag) this.options.onDrag?.(find(id));
        showDrag({ ...span, id: find(id)?.id ?? id });
      },
      onDrop: (span, id, grip) => {
        showDrag();
        // Looked up again, as a key may have changed or deleted it during the drag.
        const region = find(id);
        if (region) this.reshape(region, span, grip);
        else if (id === undefined) this.store.create(span);
      },
      onCancel: showDrag,
    });
  }
}

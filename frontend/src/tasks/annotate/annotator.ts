// The annotator: one Annotation, shown by the track, the editor and the list, and changed by
// gestures, buttons and keys.
import type { Player } from "../../playback/player";
import { fill, h, icon, setText } from "../../shared/dom";
import { formatTime } from "../../shared/time";
import { Annotation, type Edit, type Label, type Mark, type Region, type Span } from "./annotation";
import "./annotator.css";
import { dragged, type Grip, SHORTEST_SECONDS, spanBetween } from "../../timeline/geometry";
import { watchGestures } from "../../timeline/gestures";
import { keyHint, keyList, watchKeys } from "../../timeline/keys";
import { Lanes } from "../../timeline/lanes";
import { type Aids, type Host, setEnabled, Toolbar, toolButton } from "../../timeline/toolbar";
import { type Picture, Track } from "../../timeline/track";
import { Editor } from "./editor";
import { type Heard, shareHeard, withSpan } from "./heard";
import { RegionList } from "./list";
import { editingShortcuts } from "./shortcuts";
import { captionOf, timesOf, toneOf } from "./wording";

export interface Task extends Picture {
  audio: string;
  labels: Label[];
  proximity: boolean;
  aids: Aids;
  must_listen: boolean;
}

/** All that is needed to take the work up again. */
export interface Work {
  regions: readonly Region[];
  lastId: number;
  heard: Heard;
}

export class Annotator {
  readonly element: HTMLElement;
  readonly annotation: Annotation;
  readonly toolbar: Toolbar;
  private readonly track: Track;
  private readonly lanes: Lanes;
  private readonly editor: Editor;
  private readonly list: RegionList;
  private readonly markButton = h("button", { class: "mark", onclick: () => this.mark() });
  private readonly undoButton: HTMLElement;
  private readonly redoButton: HTMLElement;
  private readonly sketch = h("div", { class: "band sketch", hidden: true });
  private readonly readout = h("p", { class: "readout time", hidden: true });
  private readonly heardStrip = h("div", { class: "heard" });
  private readonly announcer = h("p", { class: "visually-hidden", role: "status" });
  private heardSpans: Heard;
  /** Where a region begun with the Mark button starts. */
  private markedAt?: number;
  private flagging = false;

  constructor(
    readonly task: Task,
    work: Partial<Work>,
    private readonly host: Host & { player: Player; save(work: Work): void },
  ) {
    const { text, signal } = host;
    const { aids } = task;
    this.heardSpans = work.heard ?? [];
    const annotation = new Annotation(work.regions ?? [], work.lastId ?? 0, {
      onEdit: (type, region, edit) => this.onEdit(type, region, edit),
      onSelect: () => this.draw(),
    });
    this.annotation = annotation;
    this.track = new Track(task, text, signal);
    this.track.surface.append(this.sketch);
    this.track.element.append(this.readout);
    if (task.must_listen) this.track.sheet.append(this.heardStrip);
    this.lanes = new Lanes(this.track, { editable: true, bands: true });
    this.track.onLayout = () => this.lanes.arrange();
    this.toolbar = new Toolbar(host.player, this.track, aids, host, {
      onHeard: (start, end) => this.onHeard(start, end),
      onPosition: (seconds) =>
        this.markedAt !== undefined && this.showSketch(this.markedSpan(seconds)),
      focus: () => annotation.selected?.onset,
    });
    this.editor = new Editor(task.labels, task.proximity, text, {
      onLabel: (label) => this.describeSelected("label", { label }),
      onProximity: (proximity) => this.describeSelected("proximity", { proximity }),
      onEdge: (id, edge, seconds) => this.moveEdge(id, edge, seconds),
    });
    this.list = new RegionList(text("list_title"), text("list_empty"), text, {
      onSelect: (region) => this.show(region),
      onPlay: aids.region_playback ? (region) => this.play(region) : undefined,
      onDelete: (region) => annotation.remove(region.id),
    });
    this.undoButton = toolButton("undo", text("undo"), () => annotation.undo());
    this.redoButton = toolButton("redo", text("redo"), () => annotation.redo());

    const history = aids.undo && h("div", { class: "joined" }, this.undoButton, this.redoButton);
    const shortcuts = [...this.toolbar.shortcuts(), ...editingShortcuts(this, text)];
    const submitKey = { shown: [text("key_ctrl"), text("key_enter")], help: text("submit") };
    this.element = h(
      "div",
      { class: "annotator" },
      h(
        "div",
        { class: "card deck" },
        this.toolbar.build(this.markButton, history),
        this.track.element,
      ),
      this.editor.element,
      this.list.element,
      keyList([...shortcuts, submitKey], text),
      this.announcer,
    );
    watchKeys(this.element, shortcuts, signal);
    this.watchTrack();
    this.drawMark();
    this.drawHeard();
    this.draw();
  }

  /** The share of the recording that has been played. */
  get heard(): number {
    return shareHeard(this.heardSpans, this.task.duration);
  }

  get isMarking(): boolean {
    return this.markedAt !== undefined;
  }

  /** Call once `element` is in the page. */
  async mount(): Promise<void> {
    await this.toolbar.mount();
    this.lanes.arrange();
  }

  missingFrom({ label, proximity }: Mark): "label" | "proximity" | undefined {
    if (label === null) return "label";
    return this.task.proximity && proximity === null ? "proximity" : undefined;
  }

  /** The values with which a message names a region. */
  describe({ onset, offset }: Span, index: number): Record<string, string | number> {
    return { number: index + 1, start: formatTime(onset), end: formatTime(offset) };
  }

  /** Select an unfinished region and show which field it lacks. */
  pointAt(region: Region): void {
    this.flagging = true;
    this.show(region);
    this.draw();
    this.editor.focus(this.missingFrom(region) ?? "label");
  }

  show(region: Region): void {
    this.annotation.select(region.id);
    this.track.reveal(region.onset);
    this.announce("selected", region);
  }

  play(region: Region): void {
    this.annotation.select(region.id);
    this.toolbar.playSpan(region);
  }

  /** Begin a region at the playhead, or end the one that was begun. */
  mark(): void {
    const { position } = this.toolbar.player;
    if (this.markedAt === undefined) {
      this.markedAt = position;
      this.drawMark();
    } else if (Math.abs(position - this.markedAt) < SHORTEST_SECONDS) {
      this.stopMarking();
    } else {
      const span = this.markedSpan(position);
      this.stopMarking();
      this.create(span);
    }
  }

  /** Drop the region being marked, or else the selection. */
  escape(): void {
    if (this.markedAt === undefined) this.annotation.select(undefined);
    else this.stopMarking();
  }

  describeSelected(edit: "label" | "proximity", change: Partial<Mark>): void {
    const { selected } = this.annotation;
    if (selected) this.annotation.update(edit, selected.id, change);
    else this.host.say(this.host.text("select_first"));
  }

  moveEdge(id: number, edge: "onset" | "offset", seconds: number): void {
    const region = this.annotation.find(id);
    if (region) this.shift(region, edge, seconds - region[edge]);
  }

  shift(region: Region, grip: Grip, seconds: number): void {
    this.reshape(region.id, grip, dragged(region, grip, seconds, this.task.duration));
  }

  private reshape(id: number, grip: Grip, span: Span): void {
    this.annotation.update(grip === "body" ? "move" : "resize", id, span);
  }

  private create(span: Span): void {
    const [only, ...others] = this.task.labels;
    this.annotation.create(span, only && !others.length ? only.value : null);
  }

  private markedSpan(seconds: number): Span {
    return spanBetween(this.markedAt ?? seconds, seconds, this.task.duration);
  }

  private stopMarking(): void {
    this.markedAt = undefined;
    this.drawMark();
  }

  private watchTrack(): void {
    const { annotation, track } = this;
    const endDrag = () => {
      this.readout.hidden = true;
      track.element.classList.remove("dragging");
      this.drawMark();
      this.draw();
    };
    const listener = {
      spanOf: (id: number) => annotation.find(id),
      onTap: (seconds: number, id?: number) => {
        const { selected } = annotation;
        if (id === undefined) this.toolbar.seek(seconds);
        else if (id !== selected?.id) annotation.select(id);
        else if (this.task.aids.region_playback) this.play(selected);
      },
      onDrag: (span: Span, id?: number) => {
        annotation.select(id);
        if (id === undefined) this.showSketch(span);
        else this.lanes.stretch(id, span);
        track.element.classList.add("dragging");
        this.readout.hidden = false;
        setText(this.readout, timesOf(span));
      },
      onDrop: (span: Span, id: number | undefined, grip: Grip) => {
        if (id === undefined) this.create(span);
        else this.reshape(id, grip, span);
        endDrag();
      },
      onCancel: endDrag,
    };
    watchGestures(track, listener, this.host.signal);
  }

  private onEdit(type: Edit | "undo" | "redo", region: Region, edit: Edit): void {
    const { id, onset: start, offset: end, label, proximity } = region;
    const reverted = type === edit ? undefined : edit;
    this.host.log(type, { start, end, region: id, label, proximity, edit: reverted });
    this.save();
    this.draw();
    this.announce(this.annotation.find(id) ? "selected" : "deleted", region);
  }

  private onHeard(start: number, end: number): void {
    this.heardSpans = withSpan(this.heardSpans, start, end);
    this.drawHeard();
    this.save();
  }

  private save(): void {
    const { regions, lastId } = this.annotation;
    this.host.save({ regions, lastId, heard: this.heardSpans });
  }

  private announce(event: "selected" | "deleted", region: Region): void {
    const { text } = this.host;
    const values = this.describe(region, this.annotation.regions.indexOf(region));
    const label = captionOf(region, this.task.labels, text);
    setText(this.announcer, text(`announce_${event}`, { ...values, label }));
  }

  private showSketch(span: Span): void {
    this.sketch.hidden = false;
    this.track.place(this.sketch, span);
  }

  private drawMark(): void {
    const { markedAt } = this;
    const name = this.host.text(markedAt === undefined ? "mark_start" : "mark_end");
    fill(this.markButton, icon("plus"), h("span", {}, name), keyHint("M"));
    this.markButton.classList.toggle("marking", markedAt !== undefined);
    this.sketch.hidden = true;
    if (markedAt !== undefined) this.showSketch(this.markedSpan(this.toolbar.player.position));
  }

  private drawHeard(): void {
    const pieces = this.heardSpans.map(([onset, offset]) => {
      const piece = h("span");
      this.track.place(piece, { onset, offset });
      return piece;
    });
    fill(this.heardStrip, ...pieces);
  }

  private draw(): void {
    const { text } = this.host;
    const { labels } = this.task;
    const { regions, selected, canUndo, canRedo } = this.annotation;
    const look = (region: Region) => {
      const missing = this.missingFrom(region);
      return {
        caption: captionOf(region, labels, text),
        tone: toneOf(region.label, labels),
        unfinished: missing !== undefined,
        note: missing && text(`needs_${missing}`),
      };
    };
    const flagged = this.flagging && selected ? this.missingFrom(selected) : undefined;
    this.flagging = flagged !== undefined;
    this.lanes.draw(regions, look, selected?.id);
    this.list.draw(regions, look, selected?.id);
    this.editor.draw(selected, selected ? regions.indexOf(selected) + 1 : 0, flagged);
    setEnabled(this.undoButton, canUndo);
    setEnabled(this.redoButton, canRedo);
  }
}

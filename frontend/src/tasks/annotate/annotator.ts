// The annotator: one Annotation, shown by the track, the label panel and the list.
import { LabelPicker } from "../../labels/picker";
import { fill, h, setText } from "../../shared/dom";
import { formatTime } from "../../shared/time";
import { bandOf, formatBand, passBand } from "../../timeline/band";
import type { FrequencyAxis } from "../../timeline/frequency";
import { FINEST_SECONDS } from "../../timeline/geometry";
import { watchKeys } from "../../timeline/keys";
import { RegionEditor } from "../../timeline/region-editor";
import { Toolbar } from "../../timeline/toolbar";
import type { Track } from "../../timeline/track";
import type { TaskContext } from "../task";
import { Annotation, type Edit, type Mark, type Sound } from "./annotation";
import { type Heard, shareHeard, withSpan } from "./heard";
import { LabelPanel } from "./label-panel";
import { SoundList } from "./list";
import { type Prelabel, startingRegions } from "./prelabels";
import { type Asked, QuestionPanel } from "./question-panel";
import type { RegionQuestion } from "./region-questions";
import { type Scene, sceneTrack } from "./scene";
import { lookOf } from "./wording";
import "./annotator.css";

interface AnnotateScreen extends Scene, Asked {
  aids: Record<"zoom" | "speed" | "loop" | "region_playback" | "undo", boolean>;
  must_listen: boolean;
  /** Where regions are boxes, the axis on which they are drawn. */
  boxes: FrequencyAxis | null;
  /** Null in a condition that has none. */
  prelabels: Prelabel[] | null;
}

/** All that is needed to take the work up again. */
interface AnnotateDraft {
  regions: readonly Sound[];
  lastId: number;
  heard: Heard;
}

export type AnnotateContext = TaskContext<AnnotateScreen, AnnotateDraft>;

/** What a region lacks, when it is not the answer to a question. */
const LABEL = { edit: "label", text: "" } as const;
const RATES = [1, 2, 3];

export class Annotator {
  readonly annotation: Annotation;
  readonly track: Track;
  readonly editor: RegionEditor<Sound>;
  readonly questions: QuestionPanel;
  private readonly panel: LabelPanel;
  private readonly list: SoundList;
  private readonly heardStrip = h("div", { class: "heard" });
  private readonly announcer = h("p", { class: "visually-hidden", role: "status" });
  private heardSpans: Heard;
  private flagging = false;

  constructor(private readonly context: AnnotateContext) {
    const { root, screen, draft, player, text } = context;
    const { aids, labels, prelabels } = screen;
    this.heardSpans = draft.heard ?? [];
    const annotation = new Annotation(
      draft.regions ?? startingRegions(prelabels ?? []),
      draft.lastId ?? prelabels?.length ?? 0,
      { onEdit: (...edit) => this.onEdit(...edit), onSelect: () => this.show() },
      labels.length === 1 ? labels[0]?.value : null,
    );
    this.annotation = annotation;
    const track = sceneTrack(screen, context);
    this.track = track;
    if (screen.must_listen) track.sheet.append(this.heardStrip);
    track.onDraw(() => this.showHeard());
    player.on("heard", (start, end) => this.onHeard(start, end));
    const toolbar = new Toolbar(player, track, context, {
      rates: aids.speed ? RATES : undefined,
      loop: aids.loop,
      zoom: aids.zoom,
      focus: () => (player.playing ? undefined : annotation.selected?.onset),
    });
    this.editor = new RegionEditor(annotation, track, player, context, {
      lanes: true,
      undo: aids.undo,
      axis: screen.boxes ?? undefined,
      shortest: FINEST_SECONDS,
      look: (region) => this.lookOf(region),
      onDrag: (region) => annotation.select(region?.id),
      onTap: (seconds, region) => {
        if (!region) toolbar.seek(seconds);
        else if (region !== annotation.selected) annotation.select(region.id);
        else if (aids.region_playback) this.play(region);
      },
    });
    const { edges, markButton, historyButtons } = this.editor;
    this.questions = new QuestionPanel(screen, annotation, track.surface, context);
    const picker = new LabelPicker(screen, context, {
      onPick: (label) => {
        this.labelSelected(label);
        this.questions.scrollToMissing();
      },
    });
    this.panel = new LabelPanel(picker, [this.questions.element, edges.element], text);
    const whenEmpty = text(screen.boxes ? "list_empty_boxes" : "list_empty");
    this.list = new SoundList(text("list_title"), whenEmpty, text, {
      onSelect: (region) => this.reveal(region),
      onPlay: aids.region_playback ? (region) => this.play(region) : undefined,
      onDelete: (region) => annotation.remove(region),
    });
    const tools = toolbar.build({ afterPlay: markButton, afterAids: historyButtons });
    root.classList.add("annotator");
    root.append(
      h("div", { class: "card recording" }, tools, track.element),
      this.panel.element,
      this.list.element,
      this.watchKeys(toolbar),
      this.announcer,
    );
    this.show();
  }

  /** The share of the recording that has been played. */
  get heard(): number {
    return shareHeard(this.heardSpans, this.context.screen.duration);
  }

  missingFrom(mark: Mark): typeof LABEL | RegionQuestion | undefined {
    return mark.label === null ? LABEL : this.questions.missingFrom(mark);
  }

  /** The values with which a message names a region. */
  describe(region: Sound): Record<string, string | number> {
    const number = this.annotation.regions.indexOf(region) + 1;
    return { number, start: formatTime(region.onset), end: formatTime(region.offset) };
  }

  /** Select an unfinished region and show which field it lacks. */
  pointAt(region: Sound): void {
    this.flagging = true;
    this.reveal(region);
    this.show();
    const missing = this.missingFrom(region);
    if (missing && missing.edit !== "label") this.questions.focus(missing);
    else this.panel.focus();
  }

  private watchKeys(toolbar: Toolbar): HTMLElement {
    const { annotation, context } = this;
    const { aids } = context.screen;
    const { picker } = this.panel;
    const playSelected = () => annotation.selected && this.play(annotation.selected);
    const actions = {
      ...toolbar.actions,
      ...this.editor.actions,
      ...picker.actions,
      ...this.questions.actions,
      playRegion: aids.region_playback && playSelected,
      step: (chord: string) => {
        annotation.selectNeighbour(chord === "arrowup" ? -1 : 1);
        if (annotation.selected) this.reveal(annotation.selected);
      },
      submit: context.submit,
    };
    return watchKeys(context.root, context, actions, picker.keyChanges);
  }

  private reveal(region: Sound): void {
    this.annotation.select(region.id);
    this.track.view.keepInView(region.onset);
    this.announce("selected", this.annotation.selected ?? region);
  }

  private play(region: Sound): void {
    this.annotation.select(region.id);
    this.context.player.play(region.onset, region.offset, passBand(region));
  }

  private labelSelected(label: string): void {
    const { selected } = this.annotation;
    if (selected) this.annotation.update("label", selected.id, { label });
    else this.context.say(this.context.text("select_first"));
  }

  private onEdit(type: Edit | "undo" | "redo", region: Sound, edit: Edit): void {
    const { id, onset: start, offset: end, label, proximity } = region;
    const answers = this.questions.answersOf(region, { withText: false });
    const reverted = type === edit ? undefined : edit;
    this.context.log(type, {
      start,
      end,
      ...bandOf(region),
      region: id,
      label,
      proximity,
      answers,
      edit: reverted,
    });
    this.save();
    this.show();
    this.announce(this.annotation.find(id) ? "selected" : "deleted", region);
  }

  private onHeard(start: number, end: number): void {
    this.heardSpans = withSpan(this.heardSpans, start, end);
    this.showHeard();
    this.save();
  }

  private save(): void {
    const { regions, lastId } = this.annotation;
    this.context.save({ regions, lastId, heard: this.heardSpans });
  }

  private announce(event: "selected" | "deleted", region: Sound): void {
    const values = { ...this.describe(region), label: this.lookOf(region).caption };
    const [{ text }, band] = [this.context, bandOf(region)];
    const frequencies = band ? ` ${formatBand(band, text)}` : "";
    setText(this.announcer, text(`announce_${event}`, values) + frequencies);
  }

  private lookOf(region: Sound) {
    const { screen, text } = this.context;
    const { style, caption } = lookOf(region, screen.labels, text);
    const missing = this.missingFrom(region);
    if (!missing) return { style, caption };
    return { style: `${style} unfinished`, caption, note: text(`needs_${missing.edit}`) };
  }

  private showHeard(): void {
    const piece = ([onset, offset]: Heard[0]) => this.track.place(h("span"), { onset, offset });
    fill(this.heardStrip, ...this.heardSpans.map(piece));
  }

  private show(): void {
    const { regions, selected } = this.annotation;
    const flagged = this.flagging && selected ? this.missingFrom(selected) : undefined;
    this.flagging = flagged !== undefined;
    this.editor.show(regions);
    this.list.show(regions, (region) => this.lookOf(region), selected?.id);
    this.panel.show(selected, selected ? regions.indexOf(selected) + 1 : 0, flagged === LABEL);
    this.questions.show(selected, flagged?.edit === "label" ? undefined : flagged);
  }
}

// A person's regions under the true ones, to look at and to play.
import { loggedPlayer } from "../../playback/logged-player";
import { h } from "../../shared/dom";
import { watchKeys } from "../../timeline/keys";
import { Lanes } from "../../timeline/lanes";
import { type Host, Toolbar } from "../../timeline/toolbar";
import { type Picture, Track } from "../../timeline/track";
import { inOrder, type Label, type Mark, type Region } from "./annotation";
import { RegionList } from "./list";
import { captionOf, toneOf } from "./wording";

export interface Compared extends Picture {
  audio: string;
  labels: Label[];
  truth: Mark[];
  regions: Mark[];
}

// Feedback offers no aid that a condition might have switched off for the task itself.
const NO_AIDS = { zoom: false, speed: false, loop: false, region_playback: true, undo: false };
const LONG_SECONDS = 30;

export class Comparison {
  readonly element: HTMLElement;
  private readonly toolbar: Toolbar;
  private readonly sides: { regions: Region[]; lanes: Lanes; list: RegionList }[];

  constructor(
    private readonly compared: Compared,
    private readonly host: Host,
  ) {
    const { text, signal } = host;
    const track = new Track(compared, text, signal);
    const aids = { ...NO_AIDS, zoom: compared.duration > LONG_SECONDS };
    this.toolbar = new Toolbar(
      loggedPlayer(compared.audio, host, compared.duration),
      track,
      aids,
      host,
    );
    let lastId = 0;
    const side = (marks: Mark[], heading: string, bands: boolean) => ({
      regions: inOrder(marks.map((mark) => ({ ...mark, id: ++lastId }))),
      lanes: new Lanes(track, { editable: false, bands, heading }),
      list: new RegionList(heading, text("feedback_none"), text, {
        onSelect: (region) => this.play(region),
        onPlay: (region) => this.play(region),
      }),
    });
    this.sides = [
      side(compared.truth, text("feedback_truth"), true),
      side(compared.regions, text("feedback_yours"), false),
    ];
    track.onLayout = () => {
      for (const { lanes } of this.sides) lanes.arrange();
    };
    track.sheet.addEventListener("click", (event) => {
      const id = (event.target as Element).closest<HTMLElement>("[data-region]")?.dataset.region;
      const region = this.sides.flatMap((s) => s.regions).find((r) => String(r.id) === id);
      if (region) this.play(region);
      else this.toolbar.seek(track.timeAt(event.clientX));
    });
    this.element = h(
      "div",
      { class: "annotator comparison" },
      h("div", { class: "card deck" }, this.toolbar.build(), track.element),
      ...this.sides.map(({ list }) => list.element),
    );
    watchKeys(this.element, this.toolbar.shortcuts(), signal);
  }

  async mount(): Promise<void> {
    await this.toolbar.mount();
    this.draw();
  }

  private play(region: Region): void {
    this.draw(region.id);
    this.toolbar.playSpan(region);
  }

  private draw(selected?: number): void {
    const { labels } = this.compared;
    const look = (region: Region) => ({
      caption: captionOf(region, labels, this.host.text),
      tone: toneOf(region.label, labels),
    });
    for (const { regions, lanes, list } of this.sides) {
      lanes.draw(regions, look, selected);
      list.draw(regions, look, selected);
    }
  }
}

// What is heard: the recording, a region with its context, the suggestions in a row, the example.
import { logListening } from "../../playback/logged-player";
import { preloadMedia } from "../../playback/media";
import { Player } from "../../playback/player";
import { StreamPlayer } from "../../playback/stream-player";
import type { Host } from "../../shared/host";
import type { Span } from "../../shared/time";
import { DeviceStorage } from "../../sync/device-storage";
import type { Labels } from "../../sync/labels";
import type { Viewport } from "../../timeline/viewport";
import type { Adviser } from "./adviser";
import type { Item, SearchState } from "./types";

/** What listening needs of the search. */
interface SearchParts {
  host: Host;
  state: SearchState;
  labels: Labels;
  adviser: Adviser;
  view: Viewport;
  selected: Item | undefined;
  goTo(id: string | undefined, play: boolean): void;
  update(): void;
}

const CONTEXT_SECONDS = 0.5;
/** Long enough that a key pressed just after a suggestion still answers that one. */
const GAP_MS = 800;

export class Listening {
  readonly player: StreamPlayer;
  example?: Player;
  /** The suggestions are playing one after another, without waiting for answers. */
  touring = false;
  /** The region that the playhead was last sent to, until the person moves it elsewhere. */
  private cued?: Item;
  private readonly heard = new Set<string>();
  private gap?: ReturnType<typeof setTimeout>;
  private readonly storage = new DeviceStorage();
  private readonly bookmark: string;

  constructor(
    private readonly search: SearchParts,
    private readonly api: string,
  ) {
    const { signal } = search.host;
    const source = () => (this.cued?.suggestion ? { suggestion: this.cued.id } : {});
    this.player = new StreamPlayer(api, search.state.duration, signal);
    logListening(this.player, search.host, source);
    this.player.on("pause", (_start, _end, finished) => finished && this.onFinished());
    if (search.state.has_example) preloadMedia(`${api}example/`);
    this.bookmark = `earmark-search:${api}:position`;
    const leave = () => {
      this.endTour();
      if (!search.state.closed) this.storage.write(this.bookmark, String(this.player.position));
    };
    addEventListener("pagehide", leave, { signal });
    document.addEventListener("visibilitychange", leave, { signal });
    signal.addEventListener("abort", () => {
      this.endTour();
      this.storage.remove(this.bookmark);
    });
  }

  get playing(): boolean {
    return this.player.playing || this.touring;
  }

  get heardAndWaiting(): Item[] {
    return this.search.adviser.waiting.filter(({ id }) => this.heard.has(id));
  }

  /** Go back to where the person was before a reload. */
  resume(): void {
    this.player.seek(Number(this.storage.read(this.bookmark)) || 0);
    this.search.view.keepInView(this.player.position);
  }

  cue(item: Item, play: boolean): void {
    clearTimeout(this.gap);
    this.player.pause();
    this.cued = item;
    if (item.verdict !== "none") this.touring = false;
    const { onset, offset } = this.spanOf(item);
    if (play) this.player.play(onset, offset);
    else this.player.seek(onset);
  }

  /** A suggestion that has just come up plays with its context; else the recording plays on. */
  toggle(): void {
    const { selected } = this.search;
    if (this.playing) this.stop();
    else if (selected?.verdict === "none" && selected.id === this.cued?.id)
      this.cue(selected, true);
    else {
      this.cued = undefined;
      this.player.play();
    }
  }

  toggleExample(): void {
    const { search, api } = this;
    const { log, text, say, signal } = search.host;
    this.stop();
    if (!this.example) {
      this.example = new Player(`${api}example/`, signal);
      this.example.on("play", () => {
        log("example");
        search.update();
      });
      this.example.on("pause", () => search.update());
      this.example.on("error", () => say(text("audio_failed")));
    }
    if (this.example.playing) this.example.pause();
    else this.example.play(0);
  }

  toggleTour(): void {
    const [first] = this.search.adviser.waiting;
    this.touring = !this.touring && first !== undefined;
    if (this.touring) this.search.goTo(first?.id, true);
    else this.stop();
  }

  stop(): void {
    this.endTour();
    this.player.pause();
    this.search.update();
  }

  /** Only the recording itself plays on from another place. */
  beforeSeek(): void {
    if (!this.player.playing || this.cued) this.stop();
    this.cued = undefined;
  }

  prefetch(items: Item[]): void {
    this.player.prefetch(items.map((item) => this.spanOf(item)));
  }

  private endTour(): void {
    this.touring = false;
    clearTimeout(this.gap);
  }

  /** A doubtful suggestion is first heard in short, though the region that it offers is longer. */
  private spanOf(item: Item): Span {
    const brief = this.search.labels.regions.has(item.id) ? undefined : item.suggestion;
    const [start, end] = brief ? [brief.start, brief.end] : [item.onset, item.offset];
    const context = this.search.state.switches.context ? CONTEXT_SECONDS : 0;
    return {
      onset: Math.max(0, start - context),
      offset: Math.min(end + context, this.player.duration),
    };
  }

  private onFinished(): void {
    if (!this.cued) return;
    const { id } = this.cued;
    this.heard.add(id);
    this.search.update();
    if (!this.touring) return;
    this.gap = setTimeout(() => {
      const { waiting } = this.search.adviser;
      const next = waiting[waiting.findIndex((item) => item.id === id) + 1];
      if (next) this.search.goTo(next.id, true);
      else this.stop();
    }, GAP_MS);
  }
}

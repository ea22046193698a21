// What is heard: the recording, a region with its context, the suggestions in a row, the example.
import { logListening } from "../../playback/logged-player";
import { preloadMedia } from "../../playback/media";
import { Player } from "../../playback/player";
import { StreamPlayer } from "../../playback/stream-player";
import { toMillisecond } from "../../shared/time";
import type { Item, Span } from "./types";
import type { Workbench } from "./workbench";

const CONTEXT_SECONDS = 0.5;
/** Long enough that a key pressed just after a suggestion still answers that one. */
const GAP_MS = 800;

export class Listening {
  readonly deck: StreamPlayer;
  example?: Player;
  /** The suggestions are playing one after another, without waiting for answers. */
  touring = false;
  onPosition = () => {};
  /** The region that the playhead was last sent to, until the person moves it elsewhere. */
  private cued?: Item;
  private readonly heard = new Set<string>();
  private wasPlaying = false;
  private gap?: ReturnType<typeof setTimeout>;
  private readonly bookmark: string;

  constructor(
    private readonly bench: Workbench,
    private readonly signal: AbortSignal,
  ) {
    const { api, log, text } = bench.options;
    const source = () => (this.cued?.suggestion ? { suggestion: this.cued.id } : {});
    this.deck = new StreamPlayer(api, bench.state.duration, signal);
    logListening(this.deck, { text, log, signal, say: (words) => bench.report(words) }, source);
    this.deck.on("pause", (_start, _end, finished) => finished && this.onFinished());
    this.deck.on("change", () => this.showPosition());
    if (bench.state.has_example) preloadMedia(`${api}example/`);
    this.bookmark = `earmark-search:${api}:position`;
    const leave = () => {
      this.endTour();
      if (!bench.state.closed) bench.storage.write(this.bookmark, String(this.deck.position));
    };
    addEventListener("pagehide", leave, { signal });
    document.addEventListener("visibilitychange", leave, { signal });
    signal.addEventListener("abort", () => {
      this.endTour();
      bench.storage.remove(this.bookmark);
    });
  }

  get heardAndWaiting(): Item[] {
    return this.bench.adviser.waiting.filter(({ id }) => this.heard.has(id));
  }

  /** Go back to where the person was before a reload. */
  resume(): void {
    this.deck.seek(Number(this.bench.storage.read(this.bookmark)) || 0);
    this.bench.timeline.keepInView(this.deck.position);
  }

  cue(item: Item, play: boolean): void {
    clearTimeout(this.gap);
    this.deck.pause();
    this.cued = item;
    if (item.verdict !== "none") this.touring = false;
    const { onset, offset } = this.spanOf(item);
    if (play) this.deck.play(onset, offset);
    else this.deck.seek(onset);
  }

  /** A suggestion that has just come up plays with its context; else the recording plays on. */
  toggle(): void {
    const { selected } = this.bench;
    if (this.deck.playing || this.touring) this.stop();
    else if (selected?.verdict === "none" && selected.id === this.cued?.id)
      this.cue(selected, true);
    else {
      this.cued = undefined;
      this.bench.timeline.keepInView(this.deck.position);
      this.deck.play();
    }
  }

  toggleExample(): void {
    const { bench, signal } = this;
    const { api, log, text } = bench.options;
    this.stop();
    if (!this.example) {
      this.example = new Player(`${api}example/`, signal);
      this.example.on("play", () => {
        log("example");
        bench.update();
      });
      this.example.on("pause", () => bench.update());
      this.example.on("error", () => bench.report(text("audio_failed")));
    }
    if (this.example.playing) this.example.pause();
    else this.example.play(0);
  }

  toggleTour(): void {
    const [first] = this.bench.adviser.waiting;
    this.touring = !this.touring && first !== undefined;
    if (this.touring) this.bench.select(first?.id, true);
    else this.stop();
  }

  stop(): void {
    this.endTour();
    this.deck.pause();
    this.bench.update();
  }

  seek(seconds: number): void {
    const roaming = this.deck.playing && !this.cued;
    if (!roaming) this.stop();
    this.cued = undefined;
    this.deck.seek(seconds);
    this.bench.timeline.keepInView(this.deck.position);
    this.bench.options.log("seek", { start: toMillisecond(this.deck.position) });
  }

  setRate(rate: number): void {
    this.deck.setRate(rate);
    this.bench.options.log("rate", { rate });
    this.bench.update();
  }

  prefetch(items: Item[]): void {
    this.deck.prefetch(items.map((item) => this.spanOf(item)));
  }

  private endTour(): void {
    this.touring = false;
    clearTimeout(this.gap);
  }

  /** A doubtful suggestion is first heard in short, though the region that it offers is longer. */
  private spanOf(item: Item): Span {
    const brief = this.bench.labels.regions.has(item.id) ? undefined : item.suggestion;
    const [start, end] = brief ? [brief.start, brief.end] : [item.onset, item.offset];
    return {
      onset: Math.max(0, start - CONTEXT_SECONDS),
      offset: Math.min(end + CONTEXT_SECONDS, this.deck.duration),
    };
  }

  private onFinished(): void {
    if (!this.cued) return;
    const { id } = this.cued;
    this.heard.add(id);
    if (!this.touring) return;
    this.gap = setTimeout(() => {
      const { waiting } = this.bench.adviser;
      const next = waiting[waiting.findIndex((item) => item.id === id) + 1];
      if (next) this.bench.select(next.id, true);
      else this.stop();
    }, GAP_MS);
  }

  private showPosition(): void {
    const { position, playing } = this.deck;
    const { timeline, marking } = this.bench;
    timeline.showPosition(position, playing, playing && !timeline.element.matches(".dragging"));
    if (marking !== undefined) {
      timeline.showSketch({
        onset: Math.min(marking, position),
        offset: Math.max(marking, position),
      });
    }
    this.onPosition();
    if (playing === this.wasPlaying) return;
    this.wasPlaying = playing;
    this.bench.onChange();
  }
}

// Plays any part of a recording of any length. A short span is fetched whole, and can be fetched
// ahead; longer listening is streamed, an hour's file at a time.

import { clamp, type Span } from "../shared/time";
import { preloadMedia, releaseMedia } from "./media";
import { Playback, Player } from "./player";

const HOUR = 3600;
const LONGEST_CLIP = 30;
/** Clips begin and end on this grid, so that moving an edge a little needs no new download. */
const GRID = 2;

/** The part of the recording that is loaded. */
interface Part extends Span {
  url: string;
  player: Player;
  controller: AbortController;
}

export class StreamPlayer extends Playback {
  private cursor = 0;
  private until = 0;
  private part?: Part;
  private ahead = new Set<string>();

  constructor(
    private readonly api: string,
    readonly duration: number,
    signal: AbortSignal,
  ) {
    super(signal);
    signal.addEventListener("abort", () => {
      this.part?.controller.abort();
      releaseMedia((url) => !url.startsWith(api));
    });
  }

  get playing(): boolean {
    return this.part?.player.playing ?? false;
  }

  get position(): number {
    return this.part?.player.playing ? this.part.onset + this.part.player.position : this.cursor;
  }

  play(start?: number, end = this.duration): void {
    this.pause();
    this.cursor = start ?? (this.cursor >= this.duration - 0.01 ? 0 : this.cursor);
    this.until = end;
    const { player, onset } = this.load(this.fileFor({ onset: this.cursor, offset: end }));
    player.setRate(this.rate);
    player.play(this.cursor - onset, end - onset);
  }

  pause(): void {
    this.part?.player.pause();
  }

  seek(seconds: number): void {
    const wasPlaying = this.playing;
    this.pause();
    this.cursor = clamp(seconds, 0, this.duration);
    if (wasPlaying && this.cursor < this.duration - 0.01) this.play();
    this.emit("change");
  }

  setRate(rate: number): void {
    this.part?.player.setRate(rate);
    this.rate = rate;
  }

  /** Have these spans ready, and let go of all others. */
  prefetch(spans: Span[]): void {
    const clips = spans.filter(({ onset, offset }) => offset - onset <= LONGEST_CLIP);
    this.ahead = new Set(clips.map((span) => this.urlOf(this.fileFor(span))));
    for (const url of this.ahead) preloadMedia(url);
    this.release();
  }

  private release(): void {
    const ours = (url: string) => url.startsWith(`${this.api}audio/`);
    releaseMedia((url) => !ours(url) || this.ahead.has(url) || url === this.part?.url);
  }

  private fileFor({ onset, offset }: Span): Span {
    const short = offset - onset <= LONGEST_CLIP;
    const first = short ? Math.floor(onset / GRID) * GRID : Math.floor(onset / HOUR) * HOUR;
    const last = short ? Math.ceil(offset / GRID) * GRID : first + HOUR;
    return { onset: first, offset: Math.min(last, this.duration) };
  }

  private urlOf({ onset, offset }: Span): string {
    return `${this.api}audio/?start=${onset}&end=${offset}`;
  }

  private load(file: Span): Part {
    const url = this.urlOf(file);
    if (this.part?.url === url) return this.part;
    this.part?.controller.abort();
    const controller = new AbortController();
    const player = new Player(url, controller.signal, file.offset - file.onset);
    player.on("play", (start) => this.emit("play", file.onset + start));
    player.on("pause", (start, end, finished) => {
      this.cursor = file.onset + end;
      const goesOn = finished && this.until > file.offset + 0.01;
      this.emit("pause", file.onset + start, this.cursor, finished && !goesOn);
      if (goesOn) queueMicrotask(() => this.play(file.offset, this.until));
    });
    player.on("change", () => this.emit("change"));
    player.on("error", () => this.emit("error"));
    this.part = { ...file, url, player, controller };
    this.release();
    return this.part;
  }
}

// Plays any part of a recording of any length. A short span is fetched whole, and can be fetched
// ahead; longer listening is streamed, an hour's file at a time.

import { clamp } from "../shared/time";
import type { Span } from "../tasks/search/types";
import { preloadMedia, releaseMedia } from "./media";
import { Player } from "./player";

export interface DeckListener {
  onPlay(start: number): void;
  onPause(start: number, end: number, finished: boolean): void;
  onChange(): void;
  onError(): void;
}

const HOUR = 3600;
const LONGEST_CLIP = 30;
/** Clips begin and end on this grid, so that moving an edge a little needs no new download. */
const GRID = 2;

interface Reel extends Span {
  url: string;
  player: Player;
  controller: AbortController;
}

export class Deck {
  rate = 1;
  private cursor = 0;
  private until = 0;
  private reel?: Reel;
  private ahead = new Set<string>();

  constructor(
    private readonly api: string,
    readonly duration: number,
    private readonly listener: DeckListener,
    signal: AbortSignal,
  ) {
    signal.addEventListener("abort", () => {
      this.reel?.controller.abort();
      releaseMedia((url) => !url.startsWith(api));
    });
  }

  get playing(): boolean {
    return this.reel?.player.playing ?? false;
  }

  get position(): number {
    return this.reel?.player.playing ? this.reel.onset + this.reel.player.position : this.cursor;
  }

  /** With no arguments, from the position to the end of the recording. */
  play(start?: number, end = this.duration): void {
    this.pause();
    this.cursor = start ?? (this.cursor >= this.duration - 0.01 ? 0 : this.cursor);
    this.until = end;
    const { player, onset } = this.load(this.fileFor({ onset: this.cursor, offset: end }));
    player.setRate(this.rate);
    player.play(this.cursor - onset, end - onset);
  }

  pause(): void {
    this.reel?.player.pause();
  }

  seek(seconds: number): void {
    const wasPlaying = this.playing;
    this.pause();
    this.cursor = clamp(seconds, 0, this.duration);
    if (wasPlaying && this.cursor < this.duration - 0.01) this.play();
    this.listener.onChange();
  }

  setRate(rate: number): void {
    this.reel?.player.setRate(rate);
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
    releaseMedia((url) => !ours(url) || this.ahead.has(url) || url === this.reel?.url);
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

  private load(file: Span): Reel {
    const url = this.urlOf(file);
    if (this.reel?.url === url) return this.reel;
    this.reel?.controller.abort();
    const controller = new AbortController();
    const { listener } = this;
    const player = new Player(url, {
      signal: controller.signal,
      duration: file.offset - file.onset,
      onPlay: (start) => listener.onPlay(file.onset + start),
      onPause: (start, end, finished) => {
        this.cursor = file.onset + end;
        const goesOn = finished && this.until > file.offset + 0.01;
        listener.onPause(file.onset + start, this.cursor, finished && !goesOn);
        if (goesOn) queueMicrotask(() => this.play(file.offset, this.until));
      },
      onChange: () => listener.onChange(),
      onError: () => listener.onError(),
    });
    this.reel = { ...file, url, player, controller };
    this.release();
    return this.reel;
  }
}

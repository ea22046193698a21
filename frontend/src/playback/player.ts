import { clamp } from "../shared/time";
import type { Band } from "./band-pass";
import { loadMedia, type Media, mediaAtHand } from "./media";
import { audioContext, BufferOutput, type Output, releaseStream, streamOutput } from "./outputs";
import type { Plays, Stretch } from "./plays";

interface Events {
  /** Sound has started at `start`. */
  play: [start: number];
  /** Sound has stopped, after `start` to `end` was heard; `finished` if the span played out. */
  pause: [start: number, end: number, finished: boolean];
  /** This span has been heard: here, or on another page that shares a count of plays. */
  heard: [start: number, end: number];
  /** Some of what was asked for had no plays left. */
  limit: [];
  /** The position or `playing` changed. Comes on every frame while playing. */
  change: [];
  /** The audio could not be fetched, decoded or started. */
  error: [];
}

/** What can be played, whether it is one file or a recording fetched in parts. */
export abstract class Playback {
  /** Where plays are counted. */
  plays?: Plays;
  loop = false;
  rate = 1;
  abstract readonly duration: number;
  abstract readonly playing: boolean;
  abstract readonly position: number;
  private readonly events = new EventTarget();

  /** `signal` releases the audio and ends all events. */
  constructor(protected readonly signal: AbortSignal) {}

  /** Play from `start` to `end`; with no arguments, from the position to the end of the audio. */
  abstract play(start?: number, end?: number): void;
  abstract pause(): void;
  abstract seek(seconds: number): void;
  abstract setRate(rate: number): void;

  /** Whether no part has a play left. */
  get spent(): boolean {
    return this.plays?.left === 0;
  }

  toggle(): void {
    if (this.playing) this.pause();
    else this.play();
  }

  on<Type extends keyof Events>(type: Type, listener: (...values: Events[Type]) => void): void {
    const hear = (event: Event) => listener(...(event as CustomEvent<Events[Type]>).detail);
    this.events.addEventListener(type, hear);
  }

  protected emit<Type extends keyof Events>(type: Type, ...detail: Events[Type]): void {
    if (!this.signal.aborted) this.events.dispatchEvent(new CustomEvent(type, { detail }));
  }
}

const LONGEST_DECODED_SECONDS = 60;

let sounding: Player | undefined;

export function pauseAudio(): void {
  sounding?.pause();
}

/**
 * Plays spans of one audio file. Only one player sounds at a time. All seconds and hertz are the
 * recording's own, even where the file is a slowed copy.
 */
export class Player extends Playback {
  /** Resolves once the audio is here; rejects if it cannot be loaded. */
  readonly ready: Promise<void>;
  playing = false;
  private readonly loaded: Promise<void>;
  private cursor = 0;
  private span: [number, number] = [0, Number.POSITIVE_INFINITY];
  /** Where the sound stops: at the span's end, or where its plays are used up. */
  private until = 0;
  private band?: Band;
  private output?: Output;
  private decoded?: BufferOutput;
  private media?: Media;
  private blobUrl?: string;
  private run = 0;
  private frame = 0;

  /** Give the `duration` of anything that may be long, so that it is streamed. */
  constructor(
    private readonly url: string,
    signal: AbortSignal,
    public duration = 0,
    readonly slowdown = 1,
  ) {
    super(signal);
    this.loaded = this.load();
    this.loaded.catch(() => this.emit("error"));
    // A slowed copy takes many times as long to decode, and only the first play need wait for that.
    const isSlowToDecode = slowdown > 1 && !this.isStreamed;
    this.ready = isSlowToDecode ? loadMedia(url).then(() => {}) : this.loaded;
    this.ready.catch(() => {});
    signal.addEventListener("abort", () => this.release(), { once: true });
  }

  get position(): number {
    if (!this.output) return this.cursor;
    return clamp(this.output.position() / this.slowdown, this.cursor, this.until);
  }

  /** With a `band`, only those frequencies are heard. */
  play(start?: number, end = Number.POSITIVE_INFINITY, band?: Band): void {
    this.halt(false);
    this.span = [start ?? 0, end];
    this.band = band;
    const isAtEnd = this.cursor >= this.duration - 0.01 / this.slowdown || !this.openStretch();
    this.cursor = start ?? (isAtEnd && !this.spent ? 0 : this.cursor);
    this.begin();
  }

  /** The band that is being played, if not all of the sound. */
  get heardBand(): Band | undefined {
    return this.band;
  }

  /** Call when `plays` has learnt of another page's listening. */
  recount(): void {
    this.emit("change");
  }

  /** Tell the task all that was heard, since what is used up elsewhere cannot be heard again. */
  recall(): void {
    for (const [start, end] of this.plays?.heard ?? []) this.emit("heard", start, end);
  }

  pause(): void {
    this.halt(false);
  }

  seek(seconds: number): void {
    const wasPlaying = this.playing;
    this.halt(false);
    this.cursor = clamp(seconds, 0, this.duration);
    this.span = [0, Number.POSITIVE_INFINITY];
    this.band = undefined;
    if (wasPlaying && this.cursor < this.duration) this.begin();
    this.emit("change");
  }

  setRate(rate: number): void {
    const wasPlaying = this.playing;
    this.halt(false);
    this.rate = rate;
    if (wasPlaying) this.begin();
  }

  private get isStreamed(): boolean {
    return this.duration * this.slowdown > LONGEST_DECODED_SECONDS;
  }

  private async load(): Promise<void> {
    if (this.isStreamed) return;
    const loading = loadMedia(this.url);
    const context = audioContext();
    const media = mediaAtHand(this.url) ?? (await loading);
    // Decoding takes its bytes away, so it is given a copy.
    const buffer = await context.decodeAudioData(media.bytes.slice(0));
    if (this.signal.aborted) return;
    this.media = media;
    this.decoded = new BufferOutput(buffer);
    this.duration ||= buffer.duration / this.slowdown;
  }

  private pickOutput(): Output {
    if (this.decoded && this.rate === 1) return this.decoded;
    const { bytes, type } = this.media ?? {};
    if (bytes) this.blobUrl ??= URL.createObjectURL(new Blob([bytes], { type }));
    return streamOutput(this.blobUrl ?? this.url);
  }

  /** What may be played of the span, from the cursor on. */
  private openStretch(): Stretch | undefined {
    const end = clamp(this.span[1], this.cursor, this.duration);
    return this.plays ? this.plays.firstOpen(this.cursor, end) : [this.cursor, end];
  }

  private async begin(): Promise<void> {
    if (this.signal.aborted) return;
    if (!this.openStretch()) return this.emit("limit");
    if (sounding !== this) sounding?.pause();
    sounding = this;
    const run = ++this.run;
    this.playing = true;
    this.emit("change");
    try {
      // Safari unlocks audio only if this is asked for during the click itself.
      await Promise.all([audioContext().resume(), this.loaded]);
      if (run !== this.run) return;
      // Another tab may have used it up meanwhile.
      const open = this.openStretch();
      if (!open) return this.halt(false);
      [this.cursor, this.until] = open;
      const { slowdown, band, rate } = this;
      const [from, to] = [this.cursor * slowdown, this.until * slowdown];
      const heardBand = band && ([band[0] / slowdown, band[1] / slowdown] as const);
      this.output = this.pickOutput();
      const started = this.output.start(from, to, rate, () => this.finish(), heardBand);
      this.plays?.start(this.cursor);
      this.emit("play", this.cursor);
      this.animate();
      await started;
    } catch {
      if (run !== this.run) return;
      this.halt(false);
      this.emit("error");
    }
  }

  private finish(): void {
    const end = Math.min(this.span[1], this.duration);
    // A stream also ends when the line drops, and then only part of the span was heard.
    const finished = this.position > this.until - 0.25 / this.slowdown;
    this.halt(finished);
    if (!finished) this.emit("error");
    else if (this.until < end) this.emit("limit");
    else if (this.loop && end > this.span[0]) {
      this.cursor = this.span[0];
      this.begin();
    }
  }

  private halt(finished: boolean): void {
    if (!this.playing) return;
    const { output, cursor: start } = this;
    this.cursor = finished ? this.until : this.position;
    this.run++;
    this.playing = false;
    this.output = undefined;
    cancelAnimationFrame(this.frame);
    output?.stop();
    if (output) {
      this.plays?.reach(this.cursor);
      this.emit("heard", start, this.cursor);
      this.emit("pause", start, this.cursor, finished);
    }
    this.emit("change");
  }

  private animate(): void {
    this.frame = requestAnimationFrame(() => this.animate());
    this.plays?.reach(this.position);
    this.emit("change");
  }

  private release(): void {
    this.halt(false);
    releaseStream(this.blobUrl ?? this.url);
    if (this.blobUrl) URL.revokeObjectURL(this.blobUrl);
    this.decoded = this.media = undefined;
    if (sounding === this) sounding = undefined;
  }
}

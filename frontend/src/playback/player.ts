import { clamp } from "../shared/time";
import { loadMedia, type Media, mediaAtHand } from "./media";
import { audioContext, BufferOutput, type Output, releaseStream, streamOutput } from "./outputs";

export interface PlayerOptions {
  /** Releases the audio and ends all callbacks. */
  signal: AbortSignal;
  /** Seconds. Give it for anything that may be long, so that it is streamed. */
  duration?: number;
  /** Sound has started at `start`. */
  onPlay?(start: number): void;
  /** Sound has stopped, after `start` to `end` was heard; `finished` if the span played out. */
  onPause?(start: number, end: number, finished: boolean): void;
  /** The position or `playing` changed. Called on every frame while playing. */
  onChange?(): void;
  /** The audio could not be fetched, decoded or started. */
  onError?(error: unknown): void;
}

const LONGEST_DECODED_SECONDS = 60;

let sounding: Player | undefined;

export function pauseAudio(): void {
  sounding?.pause();
}

/** Plays spans of one audio file. Only one player sounds at a time. */
export class Player {
  /** Resolves once the audio can start without waiting; rejects if it cannot be loaded. */
  readonly ready: Promise<void>;
  duration: number;
  loop = false;
  playing = false;
  rate = 1;
  private cursor = 0;
  private span: [number, number] = [0, Number.POSITIVE_INFINITY];
  private output?: Output;
  private decoded?: BufferOutput;
  private media?: Media;
  private blobUrl?: string;
  private run = 0;
  private frame = 0;

  constructor(
    private readonly url: string,
    private readonly options: PlayerOptions,
  ) {
    this.duration = options.duration ?? 0;
    this.ready = this.load();
    this.ready.catch((error) => this.fail(error));
    options.signal.addEventListener("abort", () => this.release(), { once: true });
  }

  get position(): number {
    if (!this.output) return this.cursor;
    return clamp(this.output.position(), this.cursor, Math.min(this.span[1], this.duration));
  }

  /** Play from `start` to `end`; with no arguments, from the position to the end of the audio. */
  play(start?: number, end = Number.POSITIVE_INFINITY): void {
    this.halt(false);
    this.span = [start ?? 0, end];
    this.cursor = start ?? (this.cursor >= this.duration - 0.01 ? 0 : this.cursor);
    this.begin();
  }

  pause(): void {
    this.halt(false);
  }

  toggle(): void {
    if (this.playing) this.pause();
    else this.play();
  }

  seek(seconds: number): void {
    const wasPlaying = this.playing;
    this.halt(false);
    this.cursor = clamp(seconds, 0, this.duration);
    this.span = [0, Number.POSITIVE_INFINITY];
    if (wasPlaying && this.cursor < this.duration) this.begin();
    this.options.onChange?.();
  }

  setRate(rate: number): void {
    const wasPlaying = this.playing;
    this.halt(false);
    this.rate = rate;
    if (wasPlaying) this.begin();
  }

  private async load(): Promise<void> {
    if (this.duration > LONGEST_DECODED_SECONDS) return;
    const loading = loadMedia(this.url);
    const context = audioContext();
    const media = mediaAtHand(this.url) ?? (await loading);
    // Decoding takes its bytes away, so it is given a copy.
    const buffer = await context.decodeAudioData(media.bytes.slice(0));
    if (this.options.signal.aborted) return;
    this.media = media;
    this.decoded = new BufferOutput(buffer);
    this.duration ||= buffer.duration;
  }

  private pickOutput(): Output {
    if (this.decoded && this.rate === 1) return this.decoded;
    const { bytes, type } = this.media ?? {};
    if (bytes) this.blobUrl ??= URL.createObjectURL(new Blob([bytes], { type }));
    return streamOutput(this.blobUrl ?? this.url);
  }

  private async begin(): Promise<void> {
    if (this.options.signal.aborted) return;
    if (sounding !== this) sounding?.pause();
    sounding = this;
    const run = ++this.run;
    this.playing = true;
    this.options.onChange?.();
    try {
      // Safari unlocks audio only if this is asked for during the click itself.
      await Promise.all([audioContext().resume(), this.ready]);
      if (run !== this.run) return;
      const end = clamp(this.span[1], this.cursor, this.duration);
      this.output = this.pickOutput();
      const started = this.output.start(this.cursor, end, this.rate, () => this.finish());
      this.options.onPlay?.(this.cursor);
      this.animate();
      await started;
    } catch (error) {
      if (run !== this.run) return;
      this.halt(false);
      this.fail(error);
    }
  }

  private finish(): void {
    const end = Math.min(this.span[1], this.duration);
    // A stream also ends when the line drops, and then only part of the span was heard.
    const finished = this.position > end - 0.25;
    this.halt(finished);
    if (!finished) this.fail(new Error("The audio stopped early."));
    else if (this.loop && end > this.span[0]) {
      this.cursor = this.span[0];
      this.begin();
    }
  }

  private halt(finished: boolean): void {
    if (!this.playing) return;
    const { output, cursor: start } = this;
    this.cursor = finished ? Math.min(this.span[1], this.duration) : this.position;
    this.run++;
    this.playing = false;
    this.output = undefined;
    cancelAnimationFrame(this.frame);
    output?.stop();
    if (this.options.signal.aborted) return;
    if (output) this.options.onPause?.(start, this.cursor, finished);
    this.options.onChange?.();
  }

  private animate(): void {
    this.frame = requestAnimationFrame(() => this.animate());
    this.options.onChange?.();
  }

  private fail(error: unknown): void {
    if (!this.options.signal.aborted) this.options.onError?.(error);
  }

  private release(): void {
    this.halt(false);
    releaseStream(this.blobUrl ?? this.url);
    if (this.blobUrl) URL.revokeObjectURL(this.blobUrl);
    this.decoded = this.media = undefined;
    if (sounding === this) sounding = undefined;
  }
}

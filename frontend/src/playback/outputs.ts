// Two ways to sound a span of audio. Both end it on the audio clock, never on a timer.
import { type Band, speakersThrough } from "./band-pass";

export interface Output {
  /** Resolves once sound is on its way; `onEnd` is called if the span plays out. */
  start(from: number, to: number, rate: number, onEnd: () => void, band?: Band): Promise<void>;
  stop(): void;
  /** Seconds into the audio, while sounding. */
  position(): number;
}

let shared: AudioContext | undefined;

export function audioContext(): AudioContext {
  if (!shared) {
    // Without this, an iPhone's silent switch mutes Web Audio.
    const { audioSession } = navigator as { audioSession?: { type: string } };
    if (audioSession) audioSession.type = "playback";
    shared = new AudioContext();
  }
  return shared;
}

/** Decoded samples at their own speed: starts at once and stops on the sample. */
export class BufferOutput implements Output {
  private source?: AudioBufferSourceNode;
  private origin = 0;

  constructor(private readonly buffer: AudioBuffer) {}

  async start(
    from: number,
    to: number,
    _rate: number,
    onEnd: () => void,
    band?: Band,
  ): Promise<void> {
    const context = audioContext();
    this.source = new AudioBufferSourceNode(context, { buffer: this.buffer });
    this.source.onended = onEnd;
    this.source.connect(speakersThrough(context, band));
    this.source.start(0, from, to - from);
    this.origin = context.currentTime - from;
  }

  stop(): void {
    if (!this.source) return;
    this.source.onended = null;
    this.source.stop();
    this.source.disconnect();
    this.source = undefined;
  }

  position(): number {
    return audioContext().currentTime - this.origin;
  }
}

const WATCH_MS = 10;

/**
 * A media element, which streams by range and keeps the pitch at any speed. It cannot be told
 * when to stop, so it plays through a gate that is scheduled to close at the span's end.
 */
class StreamOutput implements Output {
  private readonly element = new Audio();
  private readonly gate = new GainNode(audioContext());
  private url?: string;
  private watch?: ReturnType<typeof setInterval>;

  constructor() {
    this.element.crossOrigin = "anonymous";
    this.element.preload = "metadata";
    const source = audioContext().createMediaElementSource(this.element);
    source.connect(this.gate);
  }

  load(url: string): this {
    if (url !== this.url || this.element.error) this.element.src = url;
    this.url = url;
    return this;
  }

  start(from: number, to: number, rate: number, onEnd: () => void, band?: Band): Promise<void> {
    this.gate.disconnect();
    this.gate.connect(speakersThrough(audioContext(), band));
    const { element } = this;
    const { gain } = this.gate;
    element.playbackRate = rate;
    element.currentTime = from;
    const aim = () => {
      const now = audioContext().currentTime;
      const left = (to - element.currentTime) / rate;
      if (left <= 0 || element.ended || element.error) return onEnd();
      // Aimed afresh each time, since the element may stall while it fetches.
      gain.cancelScheduledValues(0).setValueAtTime(1, now);
      gain.setValueAtTime(0, now + left);
    };
    gain.cancelScheduledValues(0).setValueAtTime(1, audioContext().currentTime);
    this.watch = setInterval(aim, WATCH_MS);
    return element.play();
  }

  stop(): void {
    clearInterval(this.watch);
    this.gate.gain.cancelScheduledValues(0).setValueAtTime(0, 0);
    this.element.pause();
  }

  position(): number {
    return this.element.currentTime;
  }

  unload(url: string): void {
    if (url !== this.url) return;
    this.url = undefined;
    this.element.removeAttribute("src");
    this.element.load();
  }
}

// One for the whole page, since a browser never frees an element that feeds Web Audio.
let stream: StreamOutput | undefined;

export function streamOutput(url: string): Output {
  stream ??= new StreamOutput();
  return stream.load(url);
}

export function releaseStream(url: string): void {
  stream?.unload(url);
}

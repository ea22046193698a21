// Playing, seeking and zooming a track: the buttons, their keys, and their lines in the log.

import type { Player } from "../playback/player";
import { type Child, fill, h, type IconName, icon, setText } from "../shared/dom";
import type { Text } from "../shared/text";
import { formatTime, toMillisecond } from "../shared/time";
import type { Span } from "../tasks/annotate/annotation";
import { keyHint, type Shortcut } from "./keys";
import type { Track } from "./track";

export interface Aids {
  zoom: boolean;
  speed: boolean;
  loop: boolean;
  region_playback: boolean;
  undo: boolean;
}

export interface Host {
  text: Text;
  signal: AbortSignal;
  log(type: string, details?: object): void;
  say(message: string): void;
}

export interface ToolbarListener {
  onHeard?(start: number, end: number): void;
  onPosition?(seconds: number): void;
  /** The moment to zoom about, if not the playhead. */
  focus?(): number | undefined;
}

const RATES = [1, 2, 3];
const SEEK_SECONDS = {
  arrowleft: -0.1,
  arrowright: 0.1,
  "shift+arrowleft": -1,
  "shift+arrowright": 1,
};

export function toolButton(name: IconName, label: string, onclick: () => void, key?: string) {
  const title = key ? `${label} (${key})` : label;
  return h("button", { class: "square", "aria-label": label, title, onclick }, icon(name));
}

/** Unlike `disabled`, this leaves the keyboard's focus where it is. */
export function setEnabled(button: HTMLElement, enabled: boolean): void {
  button.setAttribute("aria-disabled", String(!enabled));
}

export class Toolbar {
  private readonly playButton = h("button", { class: "play", onclick: () => this.player.toggle() });
  private readonly clock = h("span");
  private readonly loopButton: HTMLElement;
  private readonly rateButtons: HTMLElement[];
  private readonly zoomOut: HTMLElement;
  private readonly zoomIn: HTMLElement;
  private shownPlaying?: boolean;

  constructor(
    readonly player: Player,
    private readonly track: Track,
    private readonly aids: Aids,
    private readonly host: Host,
    private readonly listener: ToolbarListener = {},
  ) {
    const { text } = host;
    player.on("change", () => this.drawPosition());
    player.on("pause", (start, end) => listener.onHeard?.(start, end));
    this.loopButton = toolButton("loop", text("loop"), () => this.toggleLoop(), "L");
    this.rateButtons = RATES.map((rate) =>
      h("button", { onclick: () => this.setRate(rate) }, text("rate", { rate })),
    );
    this.zoomOut = toolButton("zoomOut", text("zoom_out"), () => this.zoomBy(0.5), "−");
    this.zoomIn = toolButton("zoomIn", text("zoom_in"), () => this.zoomBy(2), "+");
    this.drawSettings();
  }

  /** The bar itself, with the caller's own controls after the clock and at the end. */
  build(first?: Child, last?: Child): HTMLElement {
    const { aids, track } = this;
    const speed = { class: "joined", role: "group", "aria-label": this.host.text("speed") };
    const total = h("span", { class: "muted" }, ` / ${formatTime(track.duration)}`);
    return h(
      "div",
      { class: "toolbar" },
      h(
        "div",
        { class: "tools" },
        this.playButton,
        first,
        h("p", { class: "time clock" }, this.clock, total),
      ),
      h(
        "div",
        { class: "tools aids" },
        aids.loop && this.loopButton,
        aids.speed && h("div", speed, ...this.rateButtons),
        aids.zoom && h("div", { class: "joined" }, this.zoomOut, this.zoomIn),
        last,
      ),
    );
  }

  async mount(): Promise<void> {
    this.drawPosition();
    await Promise.all([this.track.mount(), this.player.ready]);
  }

  seek(seconds: number): void {
    this.player.seek(seconds);
    this.track.reveal(this.player.position);
    this.host.log("seek", { start: toMillisecond(this.player.position) });
  }

  playSpan({ onset, offset }: Span): void {
    this.player.play(onset, offset);
  }

  shortcuts(): Shortcut[] {
    const { aids, player } = this;
    const { text } = this.host;
    const nextRate = () => this.setRate((player.rate % RATES.length) + 1);
    const all: (Shortcut | false)[] = [
      {
        chords: [" "],
        shown: [text("key_space")],
        help: text("help_play"),
        run: () => player.toggle(),
      },
      {
        chords: Object.keys(SEEK_SECONDS),
        shown: ["←", "→"],
        help: text("help_seek"),
        repeats: true,
        run: (chord) =>
          this.seek(player.position + SEEK_SECONDS[chord as keyof typeof SEEK_SECONDS]),
      },
      {
        chords: ["home", "end"],
        shown: [text("key_home"), text("key_end")],
        help: text("help_ends"),
        run: (chord) => this.seek(chord === "home" ? 0 : player.duration),
      },
      aids.loop && {
        chords: ["l"],
        shown: ["L"],
        help: text("loop"),
        run: () => this.toggleLoop(),
      },
      aids.speed && { chords: ["s"], shown: ["S"], help: text("speed"), run: nextRate },
      aids.zoom && {
        chords: ["+", "=", "-"],
        shown: ["+", "−"],
        help: text("help_zoom"),
        run: (chord) => this.zoomBy(chord === "-" ? 0.5 : 2),
      },
    ];
    return all.filter((shortcut) => shortcut !== false);
  }

  private toggleLoop(): void {
    this.player.loop = !this.player.loop;
    this.host.log("loop", { on: this.player.loop });
    this.drawSettings();
  }

  private setRate(rate: number): void {
    if (rate === this.player.rate) return;
    this.player.setRate(rate);
    this.host.log("rate", { rate });
    this.drawSettings();
  }

  private zoomBy(factor: number): void {
    const { track } = this;
    if (factor > 1 ? !track.canZoomIn : track.zoom === 1) return;
    const focus = this.player.playing ? undefined : this.listener.focus?.();
    track.setZoom(track.zoom * factor, focus ?? this.player.position);
    this.host.log("zoom", { zoom: track.zoom });
    this.drawSettings();
  }

  private drawSettings(): void {
    this.loopButton.setAttribute("aria-pressed", String(this.player.loop));
    for (const [i, button] of this.rateButtons.entries()) {
      button.setAttribute("aria-pressed", String(RATES[i] === this.player.rate));
    }
    setEnabled(this.zoomOut, this.track.zoom > 1);
    setEnabled(this.zoomIn, this.track.canZoomIn);
  }

  private drawPosition(): void {
    const { position, playing } = this.player;
    const { text } = this.host;
    setText(this.clock, formatTime(position));
    this.track.showPosition(position, playing);
    if (playing && !this.track.element.classList.contains("dragging")) this.track.reveal(position);
    this.listener.onPosition?.(position);
    if (playing === this.shownPlaying) return;
    this.shownPlaying = playing;
    const name = playing ? "pause" : "play";
    fill(this.playButton, icon(name), h("span", {}, text(name)), keyHint(text("key_space")));
  }
}

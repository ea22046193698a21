// Playing, seeking and zooming a track: the buttons, their keys, and their lines in the log.
import type { Playback } from "../playback/player";
import { type Child, fill, h, setText } from "../shared/dom";
import type { Host } from "../shared/host";
import { formatTime, loggedSpan, toMillisecond } from "../shared/time";
import { button, caption, enable, iconButton } from "./controls";
import type { Actions } from "./keys";
import type { Track } from "./track";

export interface ToolbarOptions {
  /** The speeds on offer, if there is a choice. */
  rates?: number[];
  loop?: boolean;
  zoom?: boolean;
  /** For a long recording: a coarser clock, and arrow keys that go by the view's length. */
  long?: boolean;
  /** What Play and Pause act on, if that is more than the player. */
  transport?: { playing: boolean; toggle(): void; beforeSeek?(): void };
  /** The moment to zoom about, if not the playhead. */
  focus?(): number | undefined;
}

export class Toolbar {
  private readonly transport: NonNullable<ToolbarOptions["transport"]>;
  private readonly playButton = button("play", () => this.transport.toggle());
  private readonly clock = h("span");
  private readonly usedUp = h("div", { class: "used-up" });
  private readonly loopButton: HTMLElement;
  private readonly rateButtons: HTMLElement[];
  private readonly zoomOut: HTMLElement;
  private readonly zoomIn: HTMLElement;

  constructor(
    private readonly player: Playback,
    private readonly track: Track,
    private readonly host: Host,
    private readonly options: ToolbarOptions,
  ) {
    const { text } = host;
    this.transport = options.transport ?? player;
    this.loopButton = iconButton("loop", text("loop"), () => this.toggleLoop(), "L");
    this.rateButtons = (options.rates ?? []).map((rate) => {
      const choose = button("", () => this.setRate(rate));
      return caption(choose, null, text("rate", { rate }));
    });
    this.zoomOut = iconButton("zoomOut", text("zoom_out"), () => this.zoom(-1), "−");
    this.zoomIn = iconButton("zoomIn", text("zoom_in"), () => this.zoom(1), "+");
    player.on("play", (start) => track.held || track.view.follow(start, true));
    player.on("change", () => {
      if (player.playing && !track.held) track.view.follow(player.position);
      this.showPosition();
    });
    if (player.plays?.allowed) {
      track.sheet.append(this.usedUp);
      track.onDraw(() => this.showUsedUp());
      player.on("change", () => this.showUsedUp());
    }
    track.view.onChange(() => this.showSettings());
    this.showPosition();
    this.showSettings();
  }

  get actions(): Actions {
    const { player, options } = this;
    const { rates } = options;
    return {
      play: () => this.transport.toggle(),
      seek: (chord) => {
        const { seconds } = this.track.view;
        const [small, large] = options.long ? [seconds / 80, seconds / 4] : [0.1, 1];
        const step = chord.startsWith("shift") ? large : small;
        this.seek(player.position + (chord.endsWith("left") ? -step : step));
      },
      ends: (chord) => this.seek(chord === "home" ? 0 : player.duration),
      loop: options.loop && (() => this.toggleLoop()),
      speed: rates && (() => this.setRate(rates[rates.indexOf(player.rate) + 1] ?? 1)),
      zoom: options.zoom && ((chord) => this.zoom(chord === "-" ? -1 : 1)),
    };
  }

  /** The bar itself, with the task's own controls after Play, and either side of the aids. */
  build(own: { afterPlay?: Child; beforeAids?: Child; afterAids?: Child } = {}): HTMLElement {
    const { rates, loop, zoom, long } = this.options;
    const speed = { class: "joined", role: "group", "aria-label": this.host.text("speed") };
    const total = ` / ${formatTime(this.track.view.duration, long ? 0 : 2)}`;
    const clock = h("p", { class: "time clock" }, this.clock, h("span", { class: "muted" }, total));
    return h(
      "div",
      { class: "toolbar" },
      h("div", { class: "tools" }, this.playButton, own.afterPlay, clock),
      h(
        "div",
        { class: "tools aids" },
        own.beforeAids,
        loop && this.loopButton,
        rates && h("div", speed, ...this.rateButtons),
        zoom && h("div", { class: "joined" }, this.zoomOut, this.zoomIn),
        own.afterAids,
      ),
    );
  }

  seek(seconds: number): void {
    this.transport.beforeSeek?.();
    this.player.seek(seconds);
    this.track.view.keepInView(this.player.position);
    this.host.log("seek", { start: toMillisecond(this.player.position) });
  }

  showPosition(): void {
    const { position, playing } = this.player;
    const { text } = this.host;
    setText(this.clock, formatTime(position, this.options.long ? 1 : 2));
    this.track.showPosition(position, playing);
    const action = this.transport.playing ? "pause" : "play";
    caption(this.playButton, action, text(action), text("key_space"));
  }

  private showUsedUp(): void {
    const { plays, playing, spent } = this.player;
    const spans = (plays?.usedUp ?? []).map(([onset, offset]) => ({ onset, offset }));
    fill(this.usedUp, ...spans.map((span) => this.track.place(h("span"), span)));
    enable(this.playButton, playing || !spent);
  }

  private toggleLoop(): void {
    this.player.loop = !this.player.loop;
    this.host.log("loop", { on: this.player.loop });
    this.showSettings();
  }

  private setRate(rate: number): void {
    if (rate === this.player.rate) return;
    this.player.setRate(rate);
    this.host.log("rate", { rate });
    this.showSettings();
  }

  private zoom(step: 1 | -1): void {
    const { view } = this.track;
    if (!view.zoomed(step)) return;
    view.zoom(step, this.options.focus?.() ?? this.player.position);
    const zoom = toMillisecond(view.duration / view.seconds);
    this.host.log("zoom", { ...loggedSpan(view), zoom });
  }

  private showSettings(): void {
    const { player, track } = this;
    this.loopButton.setAttribute("aria-pressed", String(player.loop));
    for (const [i, choose] of this.rateButtons.entries()) {
      choose.setAttribute("aria-pressed", String(this.options.rates?.[i] === player.rate));
    }
    enable(this.zoomOut, track.view.zoomed(-1) !== undefined);
    enable(this.zoomIn, track.view.zoomed(1) !== undefined);
  }
}

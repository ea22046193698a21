// The player of a task that asks about a whole clip: Play, a clock, and a track to seek in.
import type { Player } from "../playback/player";
import { fill, h } from "../shared/dom";
import type { Host } from "../shared/host";
import { watchGestures } from "../timeline/gestures";
import type { Actions } from "../timeline/keys";
import { Toolbar } from "../timeline/toolbar";
import type { Track } from "../timeline/track";
import { type Heard, shareHeard, withSpan } from "./annotate/heard";
import { type Scene, sceneTrack, showScene } from "./annotate/scene";
import "./clip.css";

export type { Heard };

export interface ClipScreen extends Scene {
  must_listen?: boolean;
}

interface ClipHost extends Host {
  screen: ClipScreen;
  player: Player;
}

interface ClipOptions {
  /** `heardSpans`, as the draft kept them. */
  heard?: Heard;
  /** More has been heard, so the draft should be saved. */
  onHeard?(): void;
}

const ENOUGH_HEARD = 0.95;

export class Clip {
  readonly element: HTMLElement;
  /** For `watchKeys`. */
  readonly actions: Actions;
  readonly track: Track;
  heardSpans: Heard;
  private readonly heardStrip = h("div", { class: "heard" });

  constructor(
    private readonly host: ClipHost,
    { heard = [], onHeard }: ClipOptions = {},
  ) {
    const { screen, player, signal } = host;
    this.heardSpans = heard;
    const track = sceneTrack(screen, host);
    this.track = track;
    const toolbar = new Toolbar(player, track, host, { zoom: screen.needs_zoom });
    this.actions = toolbar.actions;
    if (screen.must_listen) track.sheet.append(this.heardStrip);
    track.onDraw(() => this.showHeard());
    watchGestures(track, signal, { onTap: (seconds) => toolbar.seek(seconds) });
    player.on("heard", (start, end) => {
      this.heardSpans = withSpan(this.heardSpans, start, end);
      this.showHeard();
      onHeard?.();
    });
    this.element = h("div", { class: "card clip-player" }, toolbar.build(), track.element);
  }

  /** Call once `element` is in the page. */
  mount(): Promise<void> {
    return showScene(this.track, this.host.screen, this.host.signal);
  }

  /** The share of the clip that has been played. */
  get heard(): number {
    return shareHeard(this.heardSpans, this.host.screen.duration);
  }

  /** The message for someone who must listen to more before they submit. */
  check(): string | undefined {
    const { screen, text } = this.host;
    if (!screen.must_listen || this.heard >= ENOUGH_HEARD) return;
    return text("listen_first", { percent: Math.floor(100 * this.heard) });
  }

  private showHeard(): void {
    const piece = ([onset, offset]: Heard[0]) => this.track.place(h("span"), { onset, offset });
    fill(this.heardStrip, ...this.heardSpans.map(piece));
  }
}

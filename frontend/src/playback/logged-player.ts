import type { Host } from "../shared/host";
import { toMillisecond } from "../shared/time";
import { type Playback, Player } from "./player";

/** Log what is heard, and say when playing fails. `details` go into each line of the log. */
export function logListening(player: Playback, host: Host, details = (): object => ({})): void {
  player.on("play", (start) => {
    host.log("play", { start: toMillisecond(start), rate: player.rate, ...details() });
  });
  player.on("pause", (from, to) => {
    const [start, end] = [toMillisecond(from), toMillisecond(to)];
    host.log("pause", { start, end, rate: player.rate, ...details() });
  });
  player.on("limit", () => {
    host.log("no_plays_left", { start: toMillisecond(player.position) });
    host.say(host.text(player.spent ? "plays_spent" : "plays_spent_here"));
  });
  player.on("error", () => host.say(host.text("audio_failed")));
}

export interface Playable {
  audio: string;
  duration?: number;
  /** How many times as long as the recording the file at `audio` is. */
  slowdown?: number;
}

export function loggedPlayer({ audio, duration, slowdown }: Playable, host: Host): Player {
  const player = new Player(audio, host.signal, duration, slowdown);
  logListening(player, host, () => {
    const [low_hz, high_hz] = player.heardBand ?? [];
    return { low_hz, high_hz, slowdown };
  });
  return player;
}

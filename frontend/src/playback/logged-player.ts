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
  player.on("error", () => host.say(host.text("audio_failed")));
}

export function loggedPlayer(url: string, host: Host, duration?: number): Player {
  const player = new Player(url, host.signal, duration);
  logListening(player, host);
  return player;
}

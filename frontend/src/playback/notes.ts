// What a listener must know of a recording: that it is slowed, and how many plays are left.
import { h, setText } from "../shared/dom";
import type { Text } from "../shared/text";
import type { Player } from "./player";
import "./notes.css";

/** Nothing, for a recording that plays as it was made and as often as they like. */
export function playbackNotes(slowdown: number, player: Player | undefined, text: Text) {
  const notes = [slowdown > 1 && slowedNote(slowdown, text), player && playsNote(player, text)];
  return notes.some(Boolean) ? h("div", { class: "playback-notes" }, ...notes) : undefined;
}

function slowedNote(times: number, text: Text): HTMLElement {
  return h("p", {}, h("strong", {}, text("slowed", { times })), " ", text("slowed_help"));
}

function playsNote(player: Player, text: Text): HTMLElement | undefined {
  const { plays } = player;
  if (!plays?.allowed) return;
  const { allowed } = plays;
  const count = h("strong", { class: "plays-left" });
  const note = h("p", {}, count, " ", text("plays_help"));
  const show = () => {
    // Rounded up, so that it reads 0 only once nothing can be played.
    const { left } = plays;
    const tenths = left && Math.max(1, Math.ceil(10 * left - 0.05));
    setText(count, text("plays_left", { left: tenths / 10, of: allowed }));
    note.classList.toggle("none-left", !left);
  };
  player.on("change", show);
  show();
  return note;
}

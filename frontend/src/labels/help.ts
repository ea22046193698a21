// What a label means, and how it sounds.
import { Player } from "../playback/player";
import { fill, h, icon } from "../shared/dom";
import type { Host } from "../shared/host";
import { iconButton } from "../timeline/controls";
import type { LabelChoice } from "./types";
import "./picker.css";

/** The sound is fetched at the first press. */
export function exampleButton(label: LabelChoice, host: Host): HTMLElement | undefined {
  const { example: url, value } = label;
  if (!url) return;
  let player: Player | undefined;
  const show = (playing: boolean) => {
    if (element.getAttribute("aria-pressed") === String(playing)) return;
    element.setAttribute("aria-pressed", String(playing));
    fill(element, icon(playing ? "pause" : "play"));
  };
  const load = () => {
    const made = new Player(url, host.signal);
    made.on("change", () => show(made.playing));
    made.on("play", () => host.log("label_example", { label: value }));
    made.on("error", () => {
      player = undefined;
      host.say(host.text("audio_failed"));
    });
    return made;
  };
  const element = iconButton("play", host.text("label_example", { label: label.text }), () => {
    player ??= load();
    if (player.playing) player.pause();
    else player.play(0);
  });
  element.classList.add("label-example");
  show(false);
  return element;
}

/** Nothing, for a label with neither a definition nor an example. */
export function labelHelp(label: LabelChoice, host: Host): HTMLElement | undefined {
  if (!label.definition && !label.example) return;
  const definition = h(
    "span",
    { class: "definition" },
    label.definition ?? host.text("label_hear"),
  );
  return h("div", { class: "label-help" }, definition, exampleButton(label, host));
}

// The steps made of short sounds: volume, screening and calibration.

import { logListening } from "../../playback/logged-player";
import { Player } from "../../playback/player";
import { fill, h, icon } from "../../shared/dom";
import type { Screens } from "../types";
import { type Context, Unfinished, type View } from "../view";
import { type Choice, choices, numbered, pointAt } from "./choices";

const CONFIRMING_SECONDS = 0.3;

/** A play button. `onHeard` is called once the audio clock has really moved. */
function clip(url: string, name: string, context: Context, onHeard: () => void, item?: number) {
  const button = h("button", { class: "clip", type: "button", onclick: () => toggle() });
  let shownPlaying: boolean | undefined;
  const draw = () => {
    const share = player.playing ? player.position / (player.duration || 1) : 0;
    button.style.setProperty("--played", `${100 * share}%`);
    if (player.playing && player.position > CONFIRMING_SECONDS) onHeard();
    if (player.playing === shownPlaying) return;
    shownPlaying = player.playing;
    button.setAttribute("aria-pressed", String(player.playing));
    fill(button, icon(player.playing ? "pause" : "play"), name);
  };
  const player = new Player(url, context.signal);
  logListening(player, context, () => ({ item }));
  player.on("change", draw);
  player.on("pause", (_start, _end, finished) => finished && onHeard());
  const toggle = () => (player.playing ? player.pause() : player.play(0));
  draw();
  return { button, player };
}

export function volume(screen: Screens["volume"], context: Context): View {
  const { text } = context;
  let heard = false;
  const { button, player } = clip(screen.audio, text("volume_play"), context, () => {
    if (!heard) context.say("");
    heard = true;
  });
  player.loop = true;
  return {
    title: text("volume_title"),
    body: h("div", { class: "card volume" }, h("p", {}, text("volume_body")), button),
    action: text("volume_confirm"),
    mount: () => player.ready,
    answer: () => {
      if (!heard) throw new Unfinished(text("volume_unplayed"));
      return {};
    },
  };
}

export function screening(screen: Screens["screening"], context: Context): View {
  const { text } = context;
  const { attempt, tries } = screen;
  const test = screen.test === "pick-class" ? "pick_class" : screen.test;
  const label = screen.label ?? "";
  const options = {
    tones: numbered(9),
    headphones: [1, 2, 3].map((value) => ({ value, text: text(`headphones_${value}`) })),
    pick_class: [
      { value: 1, text: text("yes") },
      { value: 0, text: text("no") },
    ],
  }[test];
  const question = text(`${test}_question`, { label });
  const items = screen.items.map(({ audio }) => ({ audio, question }));
  const view = soundQuiz(items, options, context);
  if (screen.example) {
    const example = clip(screen.example, text("pick_class_example", { label }), context, () => {});
    view.body.prepend(h("div", { class: "example" }, example.button));
  }
  if (attempt > 1) {
    view.body.prepend(h("p", { class: "notice" }, text("screening_again", { attempt, tries })));
  }
  const [title, lead] = [text(`${test}_title`, { label }), text(`${test}_body`, { label })];
  return { ...view, title, lead };
}

export function calibration(screen: Screens["calibration"], context: Context): View {
  const { text } = context;
  const items = screen.items.map(({ audio, label }) => ({
    audio,
    question: text("calibration_question", { label }),
  }));
  const options = ["near", "far"].map((value) => ({ value, text: text(value) }));
  const view = soundQuiz(items, options, context);
  return { ...view, title: text("calibration_title"), lead: text("calibration_body") };
}

/** Sounds that must each be played, and answered with one choice. */
function soundQuiz<Value>(
  items: { audio: string; question: string }[],
  options: Choice<Value>[],
  context: Context<{ responses: (Value | null)[]; heard: boolean[] }>,
): Omit<View, "title"> {
  const { text, draft } = context;
  const responses = items.map((_, i) => draft.responses?.[i] ?? null);
  const heard = items.map((_, i) => draft.heard?.[i] ?? false);
  const save = () => context.save({ responses, heard });

  const rows = items.map(({ audio, question }, i) => {
    const name = text("sound_number", { number: i + 1 });
    const onHeard = () => {
      if (heard[i]) return;
      heard[i] = true;
      save();
    };
    const choose = ([value]: Value[]) => {
      responses[i] = value ?? null;
      save();
    };
    const { button, player } = clip(audio, name, context, onHeard, i + 1);
    const element = h(
      "div",
      { class: "sound", role: "group", "aria-label": name },
      button,
      h(
        "fieldset",
        {},
        h("legend", {}, question),
        h("div", { class: "scale" }, ...choices(options, [responses[i]], choose)),
      ),
    );
    return { element, player };
  });

  return {
    body: h("div", { class: "stack" }, h("div", { class: "card" }, ...rows.map((r) => r.element))),
    action: text("continue"),
    mount: () => Promise.all(rows.map((row) => row.player.ready)),
    answer: () => {
      for (const [i, { element }] of rows.entries()) {
        if (heard[i] && responses[i] !== null) continue;
        pointAt(element, heard[i] ? "input" : "button");
        const problem = heard[i] ? "sound_unanswered" : "sound_unplayed";
        throw new Unfinished(text(problem, { number: i + 1 }));
      }
      return { responses };
    },
  };
}

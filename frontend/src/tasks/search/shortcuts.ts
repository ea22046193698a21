import type { Shortcut } from "../../timeline/keys";
import { RATES } from "./toolbar";
import type { Workbench } from "./workbench";

const NUDGE_SECONDS = 0.05;

export function shortcuts(bench: Workbench): Shortcut[] {
  const { listening, timeline, state } = bench;
  const { deck } = listening;
  const { text } = bench.options;
  const key = (letter: string, help: string, run: () => void): Shortcut => ({
    chords: [letter.toLowerCase()],
    shown: [letter],
    help: text(help),
    run,
  });
  const remove = () => bench.selected && bench.remove(bench.selected);
  const all: (Shortcut | false)[] = [
    { ...key(" ", "help_play", () => listening.toggle()), shown: [text("key_space")] },
    state.suggests && key("Y", "search_help_yes", () => bench.answer("target")),
    state.suggests && key("N", "search_help_no", () => bench.selected?.suggestion && remove()),
    key("P", "help_play_sound", () => bench.select(bench.selected?.id, true)),
    state.suggests && key("A", "search_help_play_all", () => listening.toggleTour()),
    state.suggests && key("X", "search_help_reject_heard", () => bench.rejectHeard()),
    state.has_example && key("E", "search_help_example", () => listening.toggleExample()),
    key("M", "help_mark", () => bench.mark()),
    {
      chords: ["arrowup", "arrowdown"],
      shown: ["↑", "↓"],
      help: text("help_select"),
      run: (chord) => bench.step(chord === "arrowup" ? -1 : 1),
    },
    {
      chords: ["i", "o"],
      shown: ["I", "O"],
      help: text("help_edges"),
      run: (chord) => {
        const edge = chord === "i" ? "onset" : "offset";
        bench.shift(edge, (item) => deck.position - item[edge]);
      },
    },
    {
      chords: ["j", "k"],
      shown: ["J", "K"],
      help: text("help_move"),
      repeats: true,
      run: (chord) => bench.shift("body", () => (chord === "j" ? -NUDGE_SECONDS : NUDGE_SECONDS)),
    },
    {
      chords: ["delete", "backspace"],
      shown: [text("key_delete")],
      help: text("help_delete"),
      run: remove,
    },
    {
      chords: ["arrowleft", "arrowright", "shift+arrowleft", "shift+arrowright"],
      shown: ["←", "→"],
      help: text("search_help_seek"),
      repeats: true,
      run: (chord) => {
        const { onset, offset } = timeline.view;
        const step = (offset - onset) / (chord.startsWith("shift") ? 4 : 80);
        listening.seek(deck.position + (chord.endsWith("left") ? -step : step));
      },
    },
    {
      chords: ["home", "end"],
      shown: [text("key_home"), text("key_end")],
      help: text("help_ends"),
      run: (chord) => listening.seek(chord === "home" ? 0 : deck.duration),
    },
    key("S", "search_help_speed", () => {
      listening.setRate(RATES[RATES.indexOf(deck.rate) + 1] ?? 1);
    }),
    {
      chords: ["+", "=", "-"],
      shown: ["+", "−"],
      help: text("help_zoom"),
      run: (chord) => bench.zoom(chord === "-" ? 0.5 : 2),
    },
    {
      chords: ["mod+z"],
      shown: [text("key_ctrl"), "Z"],
      help: text("undo"),
      run: () => bench.undo(),
    },
    { ...key("Escape", "help_escape", () => bench.escape()), shown: [text("key_escape")] },
  ];
  return all.filter((shortcut) => shortcut !== false);
}

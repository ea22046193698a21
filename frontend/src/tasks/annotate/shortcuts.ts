// The keys that edit regions.
import type { Text } from "../../shared/text";
import type { Shortcut } from "../../timeline/keys";
import { PROXIMITIES, type Region } from "./annotation";
import type { Annotator } from "./annotator";
import { LABEL_KEYS, PROXIMITY_KEYS } from "./editor";

const NUDGE_SECONDS = 0.05;

export function editingShortcuts(annotator: Annotator, text: Text): Shortcut[] {
  const { annotation, task, toolbar } = annotator;
  const labelKeys = LABEL_KEYS.slice(0, task.labels.length);
  const proximityKeys = PROXIMITY_KEYS.map((key) => key.toLowerCase());
  const onSelected = (act: (region: Region, chord: string) => void) => (chord: string) => {
    if (annotation.selected) act(annotation.selected, chord);
  };
  const all: (Shortcut | false)[] = [
    { chords: ["m"], shown: ["M"], help: text("help_mark"), run: () => annotator.mark() },
    {
      chords: labelKeys,
      shown: [labelKeys.length > 1 ? `1 … ${labelKeys.at(-1)}` : "1"],
      help: text("help_label"),
      run: (chord) => {
        const label = task.labels[labelKeys.indexOf(chord)]?.value;
        annotator.describeSelected("label", { label });
      },
    },
    task.proximity && {
      chords: proximityKeys,
      shown: PROXIMITY_KEYS,
      help: text("help_proximity"),
      run: (chord) => {
        const proximity = PROXIMITIES[proximityKeys.indexOf(chord)];
        annotator.describeSelected("proximity", { proximity });
      },
    },
    {
      chords: ["arrowup", "arrowdown"],
      shown: ["↑", "↓"],
      help: text("help_select"),
      repeats: true,
      run: (chord) => {
        annotation.selectNeighbour(chord === "arrowup" ? -1 : 1);
        if (annotation.selected) annotator.show(annotation.selected);
      },
    },
    task.aids.region_playback && {
      chords: ["p"],
      shown: ["P"],
      help: text("help_play_sound"),
      run: onSelected((region) => annotator.play(region)),
    },
    {
      chords: ["i", "o"],
      shown: ["I", "O"],
      help: text("help_edges"),
      run: onSelected(({ id }, chord) =>
        annotator.moveEdge(id, chord === "i" ? "onset" : "offset", toolbar.player.position),
      ),
    },
    {
      chords: ["j", "k"],
      shown: ["J", "K"],
      help: text("help_move"),
      repeats: true,
      run: onSelected((region, chord) =>
        annotator.shift(region, "body", chord === "j" ? -NUDGE_SECONDS : NUDGE_SECONDS),
      ),
    },
    {
      chords: ["delete", "backspace"],
      shown: [text("key_delete")],
      help: text("help_delete"),
      run: onSelected(({ id }) => annotation.remove(id)),
    },
    {
      chords: ["escape"],
      shown: [text("key_escape")],
      help: text("help_escape"),
      run: () => annotator.escape(),
    },
    task.aids.undo && {
      chords: ["mod+z"],
      shown: [text("key_ctrl"), "Z"],
      help: text("undo"),
      repeats: true,
      run: () => annotation.undo(),
    },
    task.aids.undo && {
      chords: ["mod+shift+z", "mod+y"],
      shown: [text("key_ctrl"), "Y"],
      help: text("redo"),
      repeats: true,
      run: () => annotation.redo(),
    },
  ];
  return all.filter((shortcut) => shortcut !== false);
}

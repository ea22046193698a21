// What is asked about each region. Proximity is a built-in question, kept in a field of its own.

import { type Entry, entryIn } from "../../questions/controls";
import type { Question } from "../../questions/question";
import type { Text } from "../../shared/text";
import { KEYS } from "../../timeline/keys";
import { type Edit, type Mark, PROXIMITIES, type Proximity } from "./annotation";
import { proximityText } from "./wording";

export interface RegionQuestion extends Question {
  /** The buttons, unless it is answered with a slider or by typing. */
  chips: { value: string | number; text: string; key?: string }[];
  edit: Edit & ("proximity" | "answer");
  entryOf(mark: Mark): Entry;
  withEntry(mark: Mark, entry: Entry): Partial<Mark>;
}

export function declared(question: Question): RegionQuestion {
  const { id, type, points, options } = question;
  const values = type === "likert" ? Array.from({ length: points }, (_, i) => i + 1) : options;
  return {
    ...question,
    chips: values.map((value) => ({ value, text: String(value) })),
    edit: "answer",
    entryOf: (mark) => entryIn(mark.answers ?? {}, id),
    withEntry: (mark, entry) => ({ answers: { ...mark.answers, [id]: entry } }),
  };
}

export function proximity(text: Text): RegionQuestion {
  return {
    id: "proximity",
    type: "single",
    text: text("proximity_question"),
    required: true,
    options: [...PROXIMITIES],
    ...{ low: null, high: null, points: 0, min: null, max: null },
    chips: PROXIMITIES.map((value, i) => ({
      value,
      text: proximityText(value, text),
      key: KEYS.proximity.shown[i],
    })),
    edit: "proximity",
    entryOf: (mark) => mark.proximity ?? undefined,
    withEntry: (_, entry) => ({ proximity: entry as Proximity }),
  };
}

import type { LabelSet } from "../../labels/types";
import type { Actions, KeyChanges } from "../../timeline/keys";
import type { ClipScreen, Heard } from "../clip";
import type { TaskContext } from "../task";

export type Ask = "all-at-once" | "one-at-a-time" | "exactly-one";

export interface Tag {
  label: string;
  answer: "yes" | "no" | "not sure";
  confidence: number | null;
  /** The time spent on this question, where they come one at a time. */
  seconds?: number;
}

export interface TagScreen extends Omit<ClipScreen, "labels">, LabelSet {
  ask: Ask;
  not_sure: boolean;
  /** The points of the scale, if a confidence is asked for. */
  confidence: number | null;
}

/** All that is needed to take the work up again. */
export interface TagDraft {
  tags: Tag[];
  heard: Heard;
  /** They chose "None of these", or "Not sure" in place of the one label. */
  declined?: boolean;
  /** The question in view, and the trial's clock when it came into view. */
  at?: number;
  since?: number;
  /** The time on each question so far, by its place. */
  seconds?: number[];
}

export type TagContext = TaskContext<TagScreen, TagDraft>;

/** One way of asking for the labels. */
export interface Form {
  element: HTMLElement;
  actions: Actions;
  keyChanges: KeyChanges;
  draft(): Omit<TagDraft, "heard">;
  /** What is left to do, which it also brings into view. */
  check(): string | undefined;
  answer(): { tags: Tag[]; not_sure?: boolean };
}

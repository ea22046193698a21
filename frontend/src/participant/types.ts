// What the participant's API sends.

import type { Tally } from "../playback/plays";
import type { Question } from "../questions/question";

export interface Config {
  title: string;
  language: string;
  join: string;
  strings: Record<string, string>;
}

export interface State {
  status: "active" | "completed" | "declined" | "screened_out" | "withdrawn" | "removed";
  mode: "live" | "rehearsal" | "preview";
  synthetic: boolean;
  turn: number;
  progress: { done: number; total: number };
  screen: Screen | null;
  upcoming: string[];
  draft: { revision: number; elapsed: number; answer: unknown } | null;
  can_withdraw: boolean;
  began_elsewhere: boolean;
  ending: Ending | null;
}

export interface Ending {
  code: string | null;
  redirect: string | null;
  post: { action: string; fields: Record<string, string> } | null;
  next_person: string | null;
}

/** A trial of any task. The rest of what it holds is the task's own. */
export interface Trial {
  /** The task's name. */
  kind: string;
  /** Where the task's ES module is, unless it is bundled with the page. */
  module?: string;
  audio?: string;
  duration?: number;
  slowdown?: number;
  /** How often each moment may be played. Null if plays are only counted; absent if they are not. */
  plays?: number | null;
  /** What each of the person's browsers has played. */
  listened?: Tally[];
  /** What a search is for. */
  target?: string;
  wide?: boolean;
  practice: boolean;
  number: number;
  of: number;
  prompt: string | null;
  /** The wording to use without a `prompt`, where the settings change the task's usual one. */
  prompt_key?: string | null;
  time_limit: number | null;
  min_seconds: number;
}

export interface Screens {
  consent: { html: string; version: string };
  instructions: { html: string };
  volume: { audio: string };
  screening: {
    test: "tones" | "headphones" | "pick-class";
    attempt: number;
    tries: number;
    label: string | null;
    example: string | null;
    items: { audio: string }[];
  };
  calibration: { items: { audio: string; label: string }[] };
  feedback: { task: string; truth: unknown; score: number | null; again: boolean };
  questionnaire: { title: string | null; questions: Question[] };
}

export type Screen =
  { [Kind in keyof Screens]: { kind: Kind } & Screens[Kind] }[keyof Screens] | Trial;

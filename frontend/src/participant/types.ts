// What the participant's API sends.
import type { Label, Mark } from "../tasks/annotate/annotation";
import type { Aids } from "../timeline/toolbar";
import type { Picture } from "../timeline/track";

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
  ending: Ending | null;
}

export interface Ending {
  code: string | null;
  redirect: string | null;
  post: { action: string; fields: Record<string, string> } | null;
  next_person: string | null;
}

export interface Question {
  id: string;
  type: "likert" | "slider" | "single" | "multiple" | "number" | "text";
  text: string;
  required: boolean;
  options: string[];
  low: string | null;
  high: string | null;
  points: number;
  min: number | null;
  max: number | null;
}

export interface Trial {
  practice: boolean;
  number: number;
  of: number;
  prompt: string | null;
  time_limit: number | null;
  min_seconds: number;
}

interface Scene extends Picture {
  audio: string;
  labels: Label[];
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
  annotate: Trial & Scene & { proximity: boolean; aids: Aids; must_listen: boolean };
  feedback: Scene & { truth: Mark[]; regions: Mark[]; score: number | null; again: boolean };
  questionnaire: { title: string | null; questions: Question[] };
  search: Trial & { target: string; api: string };
}

export type Screen = { [Kind in keyof Screens]: { kind: Kind } & Screens[Kind] }[keyof Screens];

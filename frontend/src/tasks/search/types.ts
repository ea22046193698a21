import type { Text } from "../../shared/text";
import type { Span } from "../../shared/time";
import type { RegionState, Verdict } from "../../sync/labels";

/** Listen from `start` to `end`; if the sound is there, it is likely `onset` to `offset`. */
export interface Suggestion extends Span {
  id: string;
  start: number;
  end: number;
  /** Null where the study has switched it off. */
  confidence: number | null;
}

/** A suggestion, a labelled region, or both. */
export interface Item extends Span {
  id: string;
  verdict: Verdict;
  suggestion?: Suggestion;
}

export interface Outlook {
  remaining: number | null;
  low: number | null;
  high: number | null;
  stop: boolean;
}

/** `plays_on`: an answer plays the next suggestion, and a round is made ahead. */
type Switches = Record<"estimate" | "stop_advice" | "context" | "play_all" | "plays_on", boolean>;

export interface SearchState {
  status: { state: "ready" | "indexing" | "failed"; share: number; error: string };
  duration: number;
  suggests: boolean;
  method: string;
  switches: Switches;
  has_example: boolean;
  closed: boolean;
  rounds: number;
  suggestions: Suggestion[];
  regions: RegionState[];
}

export interface SearchOptions {
  api: string;
  text: Text;
  log(type: string, details?: object): void;
  elapsed(): number;
}

import type { Text } from "./text";

/** What the page lends to each part of a screen. */
export interface Host {
  text: Text;
  /** Aborted when the screen goes; everything it holds is released on that. */
  signal: AbortSignal;
  log(type: string, details?: object): void;
  /** Show a problem to the person. */
  say(message: string): void;
}

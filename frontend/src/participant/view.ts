// What a screen is given, and what it gives back.
import type { Host } from "../shared/host";

export interface Context<Draft = object> extends Host {
  /** What `save` was last given, on any page load. */
  draft: Partial<Draft>;
  save(draft: Draft): void;
  /** Press the main button. */
  submit(): void;
  elapsed(): number;
}

export interface View {
  title: string;
  lead?: string | null;
  body: HTMLElement;
  /** The main button's text. */
  action: string;
  /** A second button, which sends this answer. */
  alternative?: { text: string; answer: unknown };
  /** Use the whole window, and keep the main button in view. */
  wide?: boolean;
  /** Called once `body` is in the page. The clock starts when it resolves. */
  mount?(): Promise<unknown>;
  /** Throws Unfinished if something is missing, unless the time has run out. */
  answer(timedOut: boolean): unknown;
}

/** Its message tells the participant what is left to do. */
export class Unfinished extends Error {}

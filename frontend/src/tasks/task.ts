// What a task's module is given and what it gives back: ours and a researcher's own alike.
// Programs outside this repository rely on it, so nothing here is renamed or taken away.
import type { Player } from "../playback/player";
import type { Text } from "../shared/text";

export interface TaskContext<Screen = object, Draft = unknown> {
  /** An empty element that is already in the page. */
  root: HTMLElement;
  /** All that the server sent for this trial. */
  screen: Screen;
  /** Plays `screen.audio`. The page logs what is heard, and says when playing fails. */
  player: Screen extends { audio: string } ? Player : undefined;
  /** What `save` was last given, on any page load; at first an empty object. */
  draft: Partial<Draft>;
  /** Keep unfinished work, which must be a JSON object. */
  save(draft: Draft): void;
  /** Press the page's Submit button. */
  submit(): void;
  log(type: string, details?: object): void;
  /** Show a problem beside the Submit button. */
  say(message: string): void;
  text: Text;
  /** Seconds worked on this trial. */
  elapsed(): number;
  /** Aborted when the trial leaves the page: the moment to clean up. */
  signal: AbortSignal;
}

export interface MountedTask {
  /** What is left to do, if the work cannot be submitted yet. Not asked when time has run out. */
  check?(): string | undefined | Promise<string | undefined>;
  /** The answer as it stands. The page adds `timed_out`. */
  answer(): object | Promise<object>;
}

/** A module's default export. The trial's clock starts once it has returned. */
export type Task<Screen = object, Draft = unknown> = (
  context: TaskContext<Screen, Draft>,
) => MountedTask | Promise<MountedTask>;

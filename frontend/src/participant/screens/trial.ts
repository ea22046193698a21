// A trial of any task: the page gives it a title, a player and a Submit button.
import { loggedPlayer } from "../../playback/logged-player";
import { playbackNotes } from "../../playback/notes";
import { h } from "../../shared/dom";
import annotate from "../../tasks/annotate";
import rate from "../../tasks/rate";
import search from "../../tasks/search";
import tag from "../../tasks/tag";
import type { MountedTask, Task, TaskContext } from "../../tasks/task";
import { PlayCount } from "../play-count";
import type { Trial } from "../types";
import { type Context, Unfinished, type View } from "../view";

// Bundled with the page, which saves each participant a round trip.
const BUNDLED = new Map<string, { task: unknown; prompt: string }>([
  ["annotate", { task: annotate, prompt: "annotate_prompt" }],
  ["rate", { task: rate, prompt: "rate_prompt" }],
  ["search", { task: search, prompt: "find_prompt" }],
  ["tag", { task: tag, prompt: "tag_prompt" }],
]);

export function trial(screen: Trial, context: Context): View {
  const { text } = context;
  const { practice, number, of, audio, target = "" } = screen;
  const bundled = BUNDLED.get(screen.kind);
  const root = h("div", { class: bundled ? null : "card" });
  const player = audio ? loggedPlayer({ ...screen, audio }, context) : undefined;
  const isCounted = player && screen.plays !== undefined;
  const count = isCounted ? new PlayCount(screen, player, context) : undefined;
  const notes = playbackNotes(screen.slowdown ?? 1, player, text);
  let mounted: MountedTask;

  const mount = async () => {
    const given = { ...context, ...count?.drafts, root, screen, player } as TaskContext;
    if (bundled) {
      // These draw themselves while the audio is still being decoded.
      [mounted] = await Promise.all([(bundled.task as Task)(given), player?.ready]);
    } else {
      const [module] = await Promise.all([import(String(screen.module)), player?.ready]);
      context.signal.throwIfAborted();
      mounted = await (module.default as Task)(given);
      if (!mounted?.answer) throw new Error(`${screen.module} must return { answer() {…} }.`);
    }
    player?.recall();
  };

  const answer = async (timedOut: boolean) => {
    player?.recall();
    const unfinished = !timedOut && (await mounted.check?.());
    if (unfinished) throw new Unfinished(unfinished);
    return { ...(await mounted.answer()), plays_used: player?.plays?.used, timed_out: timedOut };
  };

  return {
    title: text(practice ? "practice_title" : "trial_title", { number, of }),
    lead: screen.prompt ?? (bundled && text(screen.prompt_key ?? bundled.prompt, { target })),
    body: notes ? h("div", {}, notes, root) : root,
    wide: screen.wide ?? bundled !== undefined,
    action: text("submit"),
    mount: () => mount().catch(tellAuthor),
    answer: (timedOut) => answer(timedOut).catch(tellAuthor),
  };
}

/** The participant is only asked to try again, so the cause goes to the browser's console. */
function tellAuthor(error: unknown): never {
  if (!(error instanceof Unfinished)) console.error(error);
  throw error;
}

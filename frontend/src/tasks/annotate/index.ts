import type { Screens } from "../../participant/types";
import { type Context, trialTitle, Unfinished, type View } from "../../participant/view";
import { Annotator, type Work } from "./annotator";

const ENOUGH_HEARD = 0.95;

export function annotate(screen: Screens["annotate"], context: Context<Work>): View {
  const { text, signal, log, say } = context;
  let warnedOfNone = false;
  const annotator = new Annotator(screen, context.draft, {
    text,
    signal,
    log,
    say,
    onChange: (work) => context.save(work),
  });

  const check = () => {
    const { annotation, heard } = annotator;
    if (annotator.isMarking) throw new Unfinished(text("mark_unfinished"));
    for (const [i, region] of annotation.regions.entries()) {
      const missing = annotator.missingFrom(region);
      if (!missing) continue;
      annotator.pointAt(region);
      throw new Unfinished(text(`${missing}_missing`, annotator.describe(region, i)));
    }
    if (screen.must_listen && heard < ENOUGH_HEARD) {
      throw new Unfinished(text("listen_first", { percent: Math.floor(100 * heard) }));
    }
    if (!annotation.regions.length && !warnedOfNone) {
      warnedOfNone = true;
      throw new Unfinished(text("confirm_none"));
    }
  };

  return {
    title: trialTitle(screen, text),
    lead: screen.prompt ?? text("annotate_prompt"),
    body: annotator.element,
    wide: true,
    action: text("submit"),
    mount: () => annotator.mount(),
    answer: (timedOut) => {
      if (!timedOut) check();
      const regions = annotator.annotation.regions.map(({ id: _, ...mark }) => mark);
      return { regions, heard: annotator.heard, timed_out: timedOut };
    },
  };
}

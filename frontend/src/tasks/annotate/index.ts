// The task of marking and labelling every sound in a recording.
import type { MountedTask } from "../task";
import { type AnnotateContext, Annotator } from "./annotator";
import { showScene } from "./scene";

const ENOUGH_HEARD = 0.95;

export default async function annotate(context: AnnotateContext): Promise<MountedTask> {
  const { screen, text } = context;
  const annotator = new Annotator(context);
  await showScene(annotator.track, screen, context.signal);
  let warnedOfNone = false;
  return {
    check() {
      annotator.questions.flush();
      const { annotation, heard } = annotator;
      if (annotator.editor.isMarking) return text("mark_unfinished");
      for (const region of annotation.regions) {
        const missing = annotator.missingFrom(region);
        if (!missing) continue;
        annotator.pointAt(region);
        return text(`${missing.edit}_missing`, {
          ...annotator.describe(region),
          question: missing.text,
        });
      }
      if (screen.must_listen && heard < ENOUGH_HEARD) {
        return text("listen_first", { percent: Math.floor(100 * heard) });
      }
      if (annotation.regions.length || warnedOfNone) return;
      warnedOfNone = true;
      return text("confirm_none");
    },
    answer() {
      annotator.questions.flush();
      const regions = annotator.annotation.regions.map(({ id: _, ...mark }) => ({
        ...mark,
        answers: annotator.questions.answersOf(mark),
      }));
      return { regions, heard: annotator.heard };
    },
  };
}

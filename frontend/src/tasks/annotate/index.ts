// The task of marking and labelling every sound in a recording.
import type { MountedTask, TaskContext } from "../task";
import { Annotator, type Task, type Work } from "./annotator";

const ENOUGH_HEARD = 0.95;

export default async function annotate(context: TaskContext<Task, Work>): Promise<MountedTask> {
  const { screen, text } = context;
  const annotator = new Annotator(screen, context.draft, context);
  context.root.append(annotator.element);
  await annotator.mount();
  let warnedOfNone = false;
  return {
    check() {
      const { annotation, heard } = annotator;
      if (annotator.isMarking) return text("mark_unfinished");
      for (const [i, region] of annotation.regions.entries()) {
        const missing = annotator.missingFrom(region);
        if (!missing) continue;
        annotator.pointAt(region);
        return text(`${missing}_missing`, annotator.describe(region, i));
      }
      if (screen.must_listen && heard < ENOUGH_HEARD) {
        return text("listen_first", { percent: Math.floor(100 * heard) });
      }
      if (annotation.regions.length || warnedOfNone) return;
      warnedOfNone = true;
      return text("confirm_none");
    },
    answer() {
      const regions = annotator.annotation.regions.map(({ id: _, ...mark }) => mark);
      return { regions, heard: annotator.heard };
    },
  };
}

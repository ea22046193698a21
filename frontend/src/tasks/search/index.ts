// The task of finding every instance of one sound in a long recording.
import type { MountedTask, TaskContext } from "../task";
import { mountSearch } from "./mount";

const FINDINGS = ["accept", "reject", "create"];

export default async function search(context: TaskContext<{ api: string }>): Promise<MountedTask> {
  const { root, screen, text, elapsed, signal } = context;
  // Submit is easily taken to mean "this region", and the search cannot be opened again.
  let warned = false;
  const log: TaskContext["log"] = (type, details) => {
    if (FINDINGS.includes(type)) {
      warned = false;
      context.say("");
    }
    context.log(type, details);
  };
  const mounted = mountSearch(root, { api: screen.api, text, log, elapsed });
  signal.addEventListener("abort", () => mounted.destroy());
  if (!(await mounted.ready)) throw new Error("The search could not be opened.");
  return {
    async check() {
      if (warned) return (await mounted.flush()) ? undefined : text("search_overruled_before_end");
      warned = true;
      return text("confirm_search_end");
    },
    async answer() {
      await mounted.flush();
      return {};
    },
  };
}

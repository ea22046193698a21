import type { Screens } from "../../participant/types";
import { type Context, trialTitle, Unfinished, type View } from "../../participant/view";
import { h } from "../../shared/dom";
import { mountSearch } from "./mount";

const FINDINGS = ["accept", "reject", "create"];

export function search(screen: Screens["search"], context: Context): View {
  const { text, elapsed, signal } = context;
  // Submit is easily taken to mean "this region", and the search cannot be opened again.
  let warned = false;
  const log: Context["log"] = (type, details) => {
    if (FINDINGS.includes(type)) {
      warned = false;
      context.say("");
    }
    context.log(type, details);
  };
  const body = h("div");
  let flush = async () => {};
  return {
    title: trialTitle(screen, text),
    lead: screen.prompt ?? text("find_prompt", { target: screen.target }),
    body,
    wide: true,
    action: text("submit"),
    mount: async () => {
      const mounted = mountSearch(body, { api: screen.api, text, log, elapsed });
      flush = () => mounted.flush();
      signal.addEventListener("abort", () => mounted.destroy());
      if (!(await mounted.ready)) throw new Error("The search could not be opened.");
    },
    answer: async (timedOut) => {
      if (!timedOut && !warned) {
        warned = true;
        throw new Unfinished(text("confirm_search_end"));
      }
      await flush();
      return { timed_out: timedOut };
    },
  };
}

import { mountSearch } from "../../search";
import { h } from "../../shared/dom";
import type { Screens } from "../types";
import { type Context, trialTitle, type View } from "../view";

export function search(screen: Screens["search"], context: Context): View {
  const { text, log, elapsed, signal } = context;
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
      await flush();
      return { timed_out: timedOut };
    },
  };
}

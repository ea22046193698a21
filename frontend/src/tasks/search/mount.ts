// The search screen, for a study's trial and for the page of a search of one's own.
import "../annotate/annotator.css";
import "./search.css";
import { fill, h } from "../../shared/dom";
import { call, Refusal } from "../../shared/http";
import { layOut } from "./screen";
import type { SearchOptions, SearchState } from "./types";
import { Workbench } from "./workbench";

export interface MountedSearch {
  /** True once the search can be used; false if it cannot be opened. */
  ready: Promise<boolean>;
  /** Stops the sound, and resolves once the server has every label. */
  flush(): Promise<void>;
  destroy(): void;
}

const POLL_MS = 400;

export function mountSearch(root: HTMLElement, options: SearchOptions): MountedSearch {
  const controller = new AbortController();
  const { signal } = controller;
  let bench: Workbench | undefined;
  const open = async () => {
    const state = await whenIndexed(root, options, signal);
    if (!state || signal.aborted) return false;
    bench = new Workbench(options, state, signal);
    layOut(root, bench, signal);
    bench.start();
    return true;
  };
  const ready = open();
  return {
    ready,
    flush: async () => {
      // Labels kept from before a reload are found only once the search has opened.
      await ready;
      bench?.listening.stop();
      await bench?.labels.flush();
    },
    destroy: () => controller.abort(),
  };
}

async function whenIndexed(
  root: HTMLElement,
  { api, text }: SearchOptions,
  signal: AbortSignal,
): Promise<SearchState | undefined> {
  const card = h("div", { class: "card search-waiting" });
  const say = (title: string, ...more: HTMLElement[]) => {
    fill(card, h("h2", {}, title), ...more);
    if (!card.isConnected) fill(root, card);
  };
  const fail = (reason: string) => say(text("search_failed"), h("p", { role: "alert" }, reason));
  const onRetry = () => say(text("search_connecting"));
  try {
    for (;;) {
      const state = await call<SearchState>("GET", api, { signal, onRetry });
      const { state: status, share, error } = state.status;
      if (status === "ready") return state;
      if (status === "failed") return void fail(error);
      const title = text("search_indexing", { percent: Math.floor(100 * share) });
      const progress = h("progress", { value: share, "aria-label": title });
      say(title, progress, h("p", { class: "muted" }, text("search_indexing_note")));
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
  } catch (error) {
    if (error instanceof Refusal) fail(error.message);
  }
}

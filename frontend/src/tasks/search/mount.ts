// The search screen, for a study's trial and for the page of a search of one's own.
import { fill, h } from "../../shared/dom";
import { call, Refusal } from "../../shared/http";
import { layOut } from "./screen";
import { Search } from "./search";
import type { SearchOptions, SearchState } from "./types";

export interface MountedSearch {
  /** True once the search can be used; false if it cannot be opened. */
  ready: Promise<boolean>;
  /** Stops the sound, and waits until the server has every label. False if it overruled one. */
  flush(): Promise<boolean>;
  destroy(): void;
}

const POLL_MS = 400;

export function mountSearch(root: HTMLElement, options: SearchOptions): MountedSearch {
  const controller = new AbortController();
  const { signal } = controller;
  let search: Search | undefined;
  const open = async () => {
    const state = await whenIndexed(root, options, signal);
    if (!state || signal.aborted) return false;
    search = new Search(options, state, signal);
    layOut(root, search);
    return true;
  };
  const ready = open();
  return {
    ready,
    flush: async () => {
      // Labels kept from before a reload are found only once the search has opened.
      await ready;
      search?.listening.stop();
      const overruled = () => search?.labels.overruled.length ?? 0;
      const before = overruled();
      await search?.labels.flush();
      return overruled() <= before;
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

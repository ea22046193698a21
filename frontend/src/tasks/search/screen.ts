// Lays the search out on the page, and connects the pointer and the keys.

import { fill, h, setText } from "../../shared/dom";
import { overruledNotice } from "../../sync/overruled-notice";
import { watchGestures } from "../../timeline/gestures";
import { keyList, watchKeys } from "../../timeline/keys";
import { caption } from "./controls";
import { labelled, outlookText, suggestions } from "./lists";
import { selection } from "./selection";
import { shortcuts } from "./shortcuts";
import { toolbar } from "./toolbar";
import type { Item } from "./types";
import type { Workbench } from "./workbench";

export function layOut(root: HTMLElement, bench: Workbench, signal: AbortSignal): void {
  const { timeline, labels, state } = bench;
  const { text } = bench.options;
  const [tools, bar] = [toolbar(bench), selection(bench)];
  const lists = [...(state.suggests ? [suggestions(bench)] : []), labelled(bench)];
  const keys = shortcuts(bench);
  const saving = h("p", { class: "search-saving" });
  const trouble = h("p", { class: "trouble", role: "alert" });
  const news = h("p", { class: "visually-hidden", role: "status" });
  const advice = h("p", { class: "visually-hidden", role: "status" });
  const overruled = overruledNotice(labels, text, bench.options.elapsed);
  const screen = h(
    "div",
    { class: "search" },
    overruled.element,
    h(
      "div",
      { class: "card search-deck" },
      tools.element,
      timeline.map,
      timeline.element,
      bar.element,
    ),
    h("div", { class: "search-lists" }, ...lists.map(({ element }) => element)),
    h("div", { class: "search-foot" }, keyList(keys, text), saving),
    ...[trouble, news, advice],
  );
  fill(root, screen);
  bench.onChange = () => {
    const hadFocus = screen.contains(document.activeElement);
    for (const panel of [tools, bar, ...lists]) panel.show();
    if (hadFocus && !screen.contains(document.activeElement)) {
      timeline.surface.focus({ preventScroll: true });
    }
    overruled.show();
    const failing = labels.saveState.startsWith("offline");
    const saveState = failing ? "not_saved" : labels.saveState;
    saving.dataset.state = saveState;
    caption(saving, failing ? "alert" : saveState === "saved" ? "check" : "clock", text(saveState));
    setText(trouble, bench.problem || (failing ? text(`save_${labels.saveState}`) : ""));
    setText(news, bench.news);
    const { outlook, hasFound } = bench.adviser;
    setText(advice, outlook?.stop ? outlookText(outlook, hasFound, text) : "");
  };
  watchKeys(root, keys, signal);
  watchPointer(bench, signal);
  const refresh = () => !document.hidden && bench.refresh().catch(() => {});
  document.addEventListener("visibilitychange", refresh, { signal });
}

function watchPointer(bench: Workbench, signal: AbortSignal): void {
  const { timeline, listening } = bench;
  // The track is drawn anew as it scrolls, so the region is looked up once, at the press.
  let held: Item | undefined;
  const end = () => {
    timeline.element.classList.remove("dragging");
    timeline.showSketch();
  };
  const press = () => {
    held = undefined;
    timeline.element.classList.add("dragging");
  };
  timeline.sheet.addEventListener("pointerdown", (event) => event.button === 0 && press());
  watchGestures(
    timeline,
    {
      spanOf: (index) => {
        held = timeline.shown[index];
        return held;
      },
      onTap: (seconds) => {
        end();
        if (held) bench.pick(held.id);
        listening.seek(seconds);
      },
      onDrag: (span) => timeline.showSketch(span, held?.id),
      onDrop: (span, _, grip) => {
        end();
        const item = bench.adviser.item(held?.id);
        if (item) bench.reshape(item, span, grip);
        else bench.draw(span);
      },
      onCancel: end,
    },
    signal,
  );
}

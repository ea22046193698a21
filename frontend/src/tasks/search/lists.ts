// The two lists: what the machine suggests, and what the person has labelled.
import { type Child, h, icon, setText } from "../../shared/dom";
import type { Text } from "../../shared/text";
import { clamp, formatSpan } from "../../shared/time";
import {
  button,
  caption,
  enable,
  iconButton,
  oncePerPress,
  showRows,
} from "../../timeline/controls";
import type { Search } from "./search";
import type { Item, Outlook, Suggestion } from "./types";

export interface Panel {
  element: HTMLElement;
  show(): void;
}

/** Never 0% or 100%: the machine is not certain either way. I-SED's score is no probability. */
export function confidenceText({ confidence }: Suggestion, { state, options }: Search): string {
  if (confidence === null) return "";
  const { text } = options;
  if (state.method === "ised") return text("search_relevance", { score: confidence.toFixed(2) });
  return text("search_confidence", { percent: clamp(Math.round(100 * confidence), 1, 99) });
}

/** With nothing found, a low estimate may only mean that the example is a poor guide. */
export function outlookText(outlook: Outlook | undefined, found: boolean, text: Text): string {
  if (outlook?.stop) return text(found ? "search_stop" : "search_nothing_alike");
  if (!outlook || outlook.remaining === null) return text("search_too_early");
  if (!found && Math.round(outlook.remaining) === 0) return text("search_too_early");
  const [count, low, high] = [Math.round(outlook.remaining), outlook.low ?? 0, outlook.high ?? 0];
  return text(count ? "search_remaining" : "search_few_remaining", { count, low, high });
}

function entries(search: Search, items: Item[], build: (item: Item) => Child[]) {
  const selected = search.selected?.id;
  return items.map((item) => ({
    key: `${item.id} ${item.verdict} ${item.onset} ${item.offset}`,
    selected: item.id === selected,
    build: () => build(item),
  }));
}

function playButton(search: Search, item: Item, ...more: Child[]): HTMLElement {
  const onclick = () => search.goTo(item.id, true);
  const times = h("span", { class: "time" }, formatSpan(item, 1));
  return h("button", { type: "button", class: "row-main", onclick }, icon("span"), times, ...more);
}

export function suggestions(search: Search): Panel {
  const { adviser, listening } = search;
  const { switches } = search.state;
  const { text } = search.options;
  const rows = h("ul", { class: "rows" });
  const empty = h("p", { class: "muted search-empty" });
  const outlook = h("p", { class: "search-outlook" });
  const tour = button("", () => listening.toggleTour());
  const rejectHeard = button("", () => search.rejectHeard());
  caption(oncePerPress(rejectHeard), "cross", text("search_reject_heard"), "X");
  const row = (item: Item) => {
    const suggestion = item.suggestion as Suggestion;
    if (suggestion.confidence === null) return [playButton(search, item)];
    const bar = h("span");
    bar.style.width = `${100 * suggestion.confidence}%`;
    const words = h("span", { class: "search-confidence" }, confidenceText(suggestion, search));
    return [playButton(search, item, h("span", { class: "search-meter" }, bar), words)];
  };
  return {
    element: h(
      "section",
      { class: "card search-list search-suggestions", "aria-label": text("search_suggestions") },
      h(
        "div",
        { class: "search-list-head" },
        h("h2", {}, text("search_suggestions")),
        switches.play_all && h("div", { class: "tools" }, tour, rejectHeard),
      ),
      outlook,
      rows,
      empty,
    ),
    show() {
      const { waiting, hasExample, exhausted } = adviser;
      showRows(rows, entries(search, waiting, row));
      const why = !hasExample ? "no_example" : exhausted ? "exhausted" : "thinking";
      empty.hidden = waiting.length > 0;
      setText(empty, text(`search_${why}`));
      outlook.hidden = !hasExample || !(switches.estimate || adviser.outlook?.stop);
      outlook.classList.toggle("stop", adviser.outlook?.stop === true && adviser.hasFound);
      setText(outlook, outlookText(adviser.outlook, adviser.hasFound, text));
      caption(tour, listening.touring ? "pause" : "play", text("search_play_all"), "A");
      enable(tour, waiting.length > 0);
      enable(rejectHeard, listening.heardAndWaiting.length > 0);
    },
  };
}

export function labelled(search: Search): Panel {
  const { text } = search.options;
  const { suggests } = search.state;
  const rows = h("ul", { class: "rows" });
  const empty = h("p", { class: "muted search-empty" });
  let listed = "target";
  const tabs = ["target", "other"].map((verdict) => ({
    verdict,
    tab: button("", () => {
      listed = verdict;
      show();
    }),
  }));
  const found = h("p", { class: "muted" });
  const row = (item: Item) => {
    const times = { span: formatSpan(item, 1) };
    const correct =
      item.verdict === "other"
        ? iconButton("check", text("search_accept_row", times), () =>
            search.judge([item], "target"),
          )
        : iconButton("trash", text("search_remove_row", times), () => search.remove(item));
    correct.classList.add("quiet");
    return [playButton(search, item), oncePerPress(correct)];
  };
  const show = () => {
    const having = (verdict: string) =>
      search.adviser.labelled.filter((i) => i.verdict === verdict);
    for (const { verdict, tab } of tabs) {
      setText(tab, text(`search_count_${verdict}`, { count: having(verdict).length }));
      tab.setAttribute("aria-pressed", String(verdict === listed));
    }
    setText(found, text("search_count_target", { count: having("target").length }));
    showRows(rows, entries(search, having(listed), row));
    empty.hidden = having(listed).length > 0;
    setText(empty, text(listed === "other" ? "search_none_rejected" : "search_none_found"));
  };
  return {
    element: h(
      "section",
      { class: "card search-list search-labelled", "aria-label": text("search_labelled") },
      h(
        "div",
        { class: "search-list-head" },
        h("h2", {}, text("search_labelled")),
        suggests ? h("div", { class: "joined" }, ...tabs.map(({ tab }) => tab)) : found,
      ),
      rows,
      empty,
    ),
    show,
  };
}

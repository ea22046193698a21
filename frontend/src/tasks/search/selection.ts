// The bar under the track: the selected region, its edges and the answer to it.
import { h, setText } from "../../shared/dom";
import { button, caption, enable, oncePerPress } from "../../timeline/controls";
import { confidenceText, type Panel } from "./lists";
import type { Search } from "./search";

export function selection(search: Search, edgeFields: HTMLElement): Panel {
  const { text } = search.options;
  const { suggests } = search.state;
  const title = h("h2");
  const note = h("span", { class: "muted" });
  const replay = button("", () => search.goTo(search.selected?.id, true));
  caption(replay, "span", text("search_listen"), "P");
  const yes = button("search-yes", () => search.answer("target"));
  const no = button("search-no", () => {
    const item = search.selected;
    if (item) search.remove(item);
  });
  for (const answer of [yes, no]) oncePerPress(answer);
  return {
    element: h(
      "div",
      { class: "search-selection" },
      h("div", { class: "search-title" }, title, note),
      edgeFields,
      h("div", { class: "tools" }, replay, suggests && yes, no),
    ),
    show() {
      const item = search.selected;
      const asking = item?.verdict === "none";
      setText(title, text(item ? `search_kind_${item.verdict}` : "search_nothing_selected"));
      setText(note, asking && item.suggestion ? confidenceText(item.suggestion, search) : "");
      const goesOn = !item || item.verdict === "target";
      caption(yes, goesOn ? "play" : "check", text(goesOn ? "search_next" : "search_yes"), "Y");
      if (item ? item.suggestion : suggests) caption(no, "cross", text("search_no"), "N");
      else caption(no, "trash", text("search_delete"));
      enable(replay, item !== undefined);
      enable(yes, !goesOn || search.adviser.waiting.length > 0);
      enable(no, item !== undefined && item.verdict !== "other");
    },
  };
}

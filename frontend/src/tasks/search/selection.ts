// The bar under the track: the selected region, its edges and the answer to it.
import { h, setText } from "../../shared/dom";
import { parseNumber } from "../../shared/number";
import { button, caption, enable, type Panel } from "./controls";
import { confidenceText } from "./lists";
import type { Workbench } from "./workbench";

export function selection(bench: Workbench): Panel {
  const { text } = bench.options;
  const { suggests } = bench.state;
  const title = h("h2");
  const note = h("span", { class: "muted" });
  const edges = (["onset", "offset"] as const).map((edge) => {
    const onchange = () => {
      const typed = parseNumber(input.value);
      if (Number.isFinite(typed)) bench.shift(edge, (item) => typed - item[edge]);
      input.value = bench.selected?.[edge].toFixed(2) ?? "";
    };
    const input: HTMLInputElement = h("input", { inputmode: "decimal", onchange });
    const name = text(edge === "onset" ? "start_seconds" : "end_seconds");
    return { edge, input, label: h("label", {}, name, input) };
  });
  const replay = button("", () => bench.select(bench.selected?.id, true));
  caption(replay, "span", text("search_listen"), "P");
  const yes = button("search-yes", () => bench.answer("target"));
  const no = button("search-no", () => {
    const item = bench.selected;
    if (item) bench.remove(item);
  });
  let shown = "";
  return {
    element: h(
      "div",
      { class: "search-selection" },
      h("div", { class: "search-title" }, title, note),
      h("div", { class: "edges" }, ...edges.map(({ label }) => label)),
      h("div", { class: "tools" }, replay, suggests && yes, no),
    ),
    show() {
      const item = bench.selected;
      const asking = item?.verdict === "none";
      setText(title, text(item ? `search_kind_${item.verdict}` : "search_nothing_selected"));
      setText(note, asking && item.suggestion ? confidenceText(item.suggestion, text) : "");
      // What is being typed stays, unless the region itself changes.
      const state = `${item?.id} ${item?.onset} ${item?.offset}`;
      for (const { edge, input } of state === shown ? [] : edges) {
        input.value = item?.[edge].toFixed(2) ?? "";
        input.disabled = !item;
      }
      shown = state;
      const goesOn = !item || item.verdict === "target";
      caption(yes, goesOn ? "play" : "check", text(goesOn ? "search_next" : "search_yes"), "Y");
      if (item ? item.suggestion : suggests) caption(no, "cross", text("search_no"), "N");
      else caption(no, "trash", text("search_delete"));
      enable(replay, item !== undefined);
      enable(yes, !goesOn || bench.adviser.waiting.length > 0);
      enable(no, item !== undefined && item.verdict !== "other");
    },
  };
}

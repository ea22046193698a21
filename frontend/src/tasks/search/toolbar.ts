import { h, setText } from "../../shared/dom";
import { formatTime } from "../../shared/time";
import { button, caption, enable, iconButton, type Panel } from "./controls";
import type { Workbench } from "./workbench";

export const RATES = [1, 1.5, 2, 3];

export function toolbar(bench: Workbench): Panel {
  const { listening, timeline } = bench;
  const { deck } = listening;
  const { text } = bench.options;
  const play = button("play", () => listening.toggle());
  const playExample = bench.state.has_example && button("", () => listening.toggleExample());
  const mark = button("", () => bench.mark());
  const clock = h("span");
  const rates = RATES.map((rate) =>
    caption(
      button("", () => listening.setRate(rate)),
      null,
      text("rate", { rate }),
    ),
  );
  const zoomOut = iconButton("zoomOut", text("zoom_out"), () => bench.zoom(0.5));
  const zoomIn = iconButton("zoomIn", text("zoom_in"), () => bench.zoom(2));
  const undo = iconButton("undo", text("undo"), () => bench.undo());
  const total = h("span", { class: "muted" }, ` / ${formatTime(deck.duration, 0)}`);
  listening.onPosition = () => setText(clock, formatTime(deck.position, 1));
  listening.onPosition();
  return {
    element: h(
      "div",
      { class: "toolbar" },
      h(
        "div",
        { class: "tools" },
        play,
        playExample,
        h("p", { class: "clock time" }, clock, total),
      ),
      h(
        "div",
        { class: "tools" },
        mark,
        h("div", { class: "joined", role: "group", "aria-label": text("speed") }, ...rates),
        h("div", { class: "joined" }, zoomOut, zoomIn),
        undo,
      ),
    ),
    show() {
      const action = deck.playing || listening.touring ? "pause" : "play";
      caption(play, action, text(action), text("key_space"));
      if (playExample) {
        caption(
          playExample,
          listening.example?.playing ? "pause" : "play",
          text("search_example"),
          "E",
        );
      }
      const marking = bench.marking !== undefined;
      caption(mark, "plus", text(marking ? "mark_end" : "mark_start"), "M");
      mark.classList.toggle("marking", marking);
      rates.forEach((rate, index) => {
        rate.setAttribute("aria-pressed", String(RATES[index] === deck.rate));
      });
      enable(zoomOut, timeline.canZoom(0.5));
      enable(zoomIn, timeline.canZoom(2));
      enable(undo, bench.canUndo);
    },
  };
}

import { fill, h } from "../shared/dom";
import type { Text } from "../shared/text";
import { formatTime } from "../shared/time";
import type { Label, Labels } from "./labels";

/** Names the oldest answer that another tab overruled, and offers it back. */
export function overruledNotice(labels: Labels, text: Text, elapsed: () => number) {
  const element = h("div", { class: "notice search-overruled", role: "alert" });
  let shown: string | undefined;
  const button = (label: Label, giveAgain: boolean, caption: string) => {
    // The next overruled answer takes this one's place, under the second half of a double click.
    const onclick = (event: MouseEvent) =>
      event.detail < 2 && labels.resolve(label, giveAgain, elapsed());
    return h("button", { type: "button", onclick }, caption);
  };
  const show = () => {
    const [label] = labels.overruled;
    if (label?.key === shown) return;
    shown = label?.key;
    if (!label) return fill(element);
    const [start, end] = [formatTime(label.onset), formatTime(label.offset)];
    const answer = text(`search_verdict_${label.verdict}`);
    fill(
      element,
      h("span", {}, text("search_overruled", { start, end })),
      button(label, true, text("search_use_overruled", { answer })),
      button(label, false, text("keep_shown_work")),
    );
  };
  return { element, show };
}

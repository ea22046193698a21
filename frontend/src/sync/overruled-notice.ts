import { fill, h } from "../shared/dom";
import type { Text } from "../shared/text";
import { formatTime } from "../shared/time";
import type { Labels } from "./labels";
import { offerBack } from "./offer";

/** Names the oldest answer that another tab overruled, and offers it back. */
export function overruledNotice(labels: Labels, text: Text, elapsed: () => number) {
  const element = h("div", { class: "notice search-overruled", role: "alert" });
  let shown: string | undefined;
  const show = () => {
    const [label] = labels.overruled;
    if (label?.key === shown) return;
    shown = label?.key;
    if (!label) return fill(element);
    const [start, end] = [formatTime(label.onset), formatTime(label.offset)];
    const answer = text(`search_verdict_${label.verdict}`);
    const message = text("search_overruled", { start, end });
    const choose = (take: boolean) => labels.resolve(label, take, elapsed());
    const take = text("search_use_overruled", { answer });
    fill(element, ...offerBack(message, take, text("search_keep_standing"), choose));
  };
  return { element, show };
}

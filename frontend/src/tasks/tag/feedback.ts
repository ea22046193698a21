// A person's tags beside the true labels, with the clip to play again.
import { loggedPlayer } from "../../playback/logged-player";
import { h, icon } from "../../shared/dom";
import type { Host } from "../../shared/host";
import { watchKeys } from "../../timeline/keys";
import { Clip, type ClipScreen } from "../clip";
import type { Ask, Tag } from "./types";
import { answerText } from "./wording";

export interface TagFeedback extends ClipScreen {
  ask: Ask;
  /** Null where the clip has no truth. */
  truth: string[] | null;
  tags: Pick<Tag, "label" | "answer">[];
}

/** Call `mount` once `element` is in the page. */
export function tagFeedback(screen: TagFeedback, host: Host) {
  const { text } = host;
  const { truth } = screen;
  const player = loggedPlayer(screen, host);
  const clip = new Clip({ ...host, screen, player });
  const said = new Map(screen.tags.map(({ label, answer }) => [label, answer]));
  // Where only one could be chosen, the clip's other labels were not missed.
  const hadNoChoice = screen.ask === "exactly-one" && truth?.some((label) => said.has(label));
  const result = (answer: Tag["answer"], isTrue = false) => {
    const wrong = (key: string) => h("span", { class: "wrong" }, icon("cross"), text(key));
    if (!isTrue) return answer === "yes" ? wrong("tag_absent") : text("tag_absent");
    if (answer === "yes") return h("span", { class: "right" }, icon("check"), text("tag_right"));
    return hadNoChoice ? text("tag_also") : wrong("tag_missed");
  };
  const rows = screen.labels.flatMap(({ value, text: name }) => {
    const [answer, isTrue] = [said.get(value) ?? "no", truth?.includes(value)];
    if (answer === "no" && !isTrue) return [];
    return h(
      "tr",
      {},
      h("th", { scope: "row" }, name),
      h("td", {}, answerText(answer, text)),
      truth && h("td", {}, result(answer, isTrue)),
    );
  });
  const headings = ["tag_label", "feedback_yours", ...(truth ? ["tag_result"] : [])];
  const head = h("tr", {}, ...headings.map((key) => h("th", { scope: "col" }, text(key))));
  const table = h(
    "table",
    { class: "tag-feedback" },
    h("thead", {}, head),
    h("tbody", {}, ...rows),
  );
  const nothing = h("p", {}, text(truth ? "tag_nothing_there" : "feedback_none"));
  const element = h(
    "div",
    { class: "stack" },
    clip.element,
    h("div", { class: "card" }, rows.length ? table : nothing),
  );
  watchKeys(element, host, clip.actions);
  return { element, mount: () => Promise.all([clip.mount(), player.ready]) };
}

// How a region is named and coloured, the same in the lanes and in the lists.
import { toneOf } from "../../labels/chips";
import type { LabelChoice } from "../../labels/types";
import type { Text } from "../../shared/text";
import type { Mark, Proximity } from "./annotation";

function labelText({ label }: Mark, labels: LabelChoice[], text: Text): string {
  return labels.find(({ value }) => value === label)?.text ?? label ?? text("unlabelled");
}

export function proximityText(proximity: Proximity, text: Text): string {
  return text(proximity === "not sure" ? "not_sure" : proximity);
}

function captionOf(mark: Mark, labels: LabelChoice[], text: Text): string {
  const name = labelText(mark, labels, text);
  return mark.proximity ? `${name} · ${proximityText(mark.proximity, text)}` : name;
}

export function lookOf(
  mark: Mark,
  labels: LabelChoice[],
  text: Text,
): { style: string; caption: string } {
  return { style: toneOf(mark.label, labels), caption: captionOf(mark, labels, text) };
}

import type { Text } from "../../shared/text";
import type { Tag } from "./types";

export function answerText(answer: Tag["answer"], text: Text): string {
  return text(answer === "not sure" ? "not_sure" : answer);
}

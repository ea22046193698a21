import { h } from "../shared/dom";

/** A notice's content: the person chooses between work that was overruled and what stands. */
export function offerBack(
  message: string,
  take: string,
  keep: string,
  choose: (take: boolean) => void,
) {
  const button = (caption: string, taken: boolean) => {
    // The next offer takes this one's place, under the second half of a double click.
    const onclick = (event: MouseEvent) => event.detail < 2 && choose(taken);
    return h("button", { type: "button", onclick }, caption);
  };
  return [h("span", {}, message), h("div", {}, button(take, true), button(keep, false))];
}

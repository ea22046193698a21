// A large or described list of labels is fetched once, and not sent with every screen.
import { loadMedia } from "../playback/media";
import type { LabelChoice, LabelSet } from "./types";

const loaded = new Map<string, LabelSet>();

/** The screen with its labels filled in, or nothing if they must be loaded first. */
export function withLabels<Screen extends object>(screen: Screen): Screen | undefined {
  const { vocabulary: url, labels: own } = screen as Partial<LabelSet>;
  if (!url) return screen;
  const set = loaded.get(url);
  if (!set) return;
  if (!own) return { ...screen, ...set };
  // A task may have sent only some, or in an order of its own.
  const described = new Map(set.labels.map((label) => [label.value, label]));
  const labels = own.map((label) => ({ ...described.get(label.value), ...label }));
  return { ...screen, ...set, labels };
}

export async function loadLabels(screen: object): Promise<void> {
  const { vocabulary: url = "" } = screen as Partial<LabelSet>;
  const { bytes } = await loadMedia(url);
  const set: LabelSet = JSON.parse(new TextDecoder().decode(bytes));
  const located = (label: LabelChoice) =>
    label.example ? { ...label, example: url + label.example } : label;
  loaded.set(url, { ...set, labels: set.labels.map(located) });
}

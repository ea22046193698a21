// The labels that a screen offers.

export interface LabelChoice {
  value: string;
  text: string;
  /** Its place in `label_groups`. */
  group?: number;
  definition?: string;
  /** The URL of a sound. */
  example?: string;
}

export interface LabelGroup {
  text: string;
  /** The group that it is in, by its place in `label_groups`. */
  group?: number;
  definition?: string;
}

export interface LabelSet {
  labels: LabelChoice[];
  label_groups?: LabelGroup[];
  /** Whether there are too many labels to show them all. */
  find_labels?: boolean;
  /** The URL that the three above were read from. It is one person's own. */
  vocabulary?: string;
}

export interface PickerOptions {
  several?: boolean;
  /** The picker keeps no answer: change yours, and call `show`. */
  onPick(value: string): void;
}

export interface Chosen {
  values: string[];
  unsure: string[];
  enabled: boolean;
}

/** The groups that something is in, the outermost first. */
export function groupsOf({ group }: { group?: number }, groups: LabelGroup[] = []): number[] {
  return group === undefined ? [] : [...groupsOf(groups[group] ?? {}, groups), group];
}

export function pathText(item: { group?: number }, groups: LabelGroup[] = []): string {
  return groupsOf(item, groups)
    .map((number) => groups[number]?.text)
    .join(" › ");
}

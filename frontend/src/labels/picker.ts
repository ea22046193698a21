// The one way to choose labels: one or several, among a few or among hundreds.
import type { Host } from "../shared/host";
import { type Actions, KEYS } from "../timeline/keys";
import { AllLabels } from "./all-labels";
import { Finder } from "./finder";
import { MOST_RECENT } from "./recent";
import type { LabelSet, PickerOptions } from "./types";
import "./picker.css";

export class LabelPicker {
  readonly element: HTMLElement;
  /** These two are for `watchKeys`. */
  readonly actions: Actions;
  readonly keyChanges: { label: { chords: string[]; shown: string[]; help: string } };
  private readonly view: AllLabels | Finder;

  constructor(set: LabelSet, host: Host, options: PickerOptions) {
    const finds = set.find_labels === true;
    const view = finds ? new Finder(set, host, options) : new AllLabels(set, host, options.onPick);
    const chords = KEYS.label.chords.slice(0, finds ? MOST_RECENT : set.labels.length);
    const shown = [chords.length > 1 ? `1 … ${chords.at(-1)}` : "1"];
    this.view = view;
    this.element = view.element;
    this.keyChanges = { label: { chords, shown, help: finds ? "help_recent" : KEYS.label.help } };
    this.actions = {
      findLabel: finds && (() => view.focus()),
      label: (chord) => {
        const value = view.keyed[chords.indexOf(chord)];
        if (value !== undefined) view.pick(value);
      },
    };
  }

  show(values: string[], { enabled = true, unsure = [] as string[] } = {}): void {
    this.view.show({ values, unsure, enabled });
  }

  focus(): void {
    this.view.focus();
  }
}

// The track of a recording that is shown whole, in the way that the condition asks for.
import type { LabelSet } from "../../labels/types";
import { h } from "../../shared/dom";
import type { Host } from "../../shared/host";
import type { Text } from "../../shared/text";
import { clamp } from "../../shared/time";
import type { FrequencyAxis } from "../../timeline/frequency";
import { HEARING_HZ } from "../../timeline/narrowing";
import { scrollBar } from "../../timeline/overview";
import { loadWaveform, type Picture } from "../../timeline/pictures";
import { loadSpectrogram } from "../../timeline/spectrogram";
import { Track } from "../../timeline/track";
import { Viewport } from "../../timeline/viewport";

export interface Scene extends LabelSet {
  audio: string;
  duration: number;
  visualization: "waveform" | "spectrogram" | "none";
  peaks: string | null;
  spectrogram: string | null;
  frequency_axis: FrequencyAxis | null;
  /** Hertz, and the share of the height from the bottom. */
  frequency_ticks: [number, number][];
  /** The steps of zoom for which the server draws a finer picture. */
  detail_levels: number[];
  /** Too long or too quick to follow whole, so that any screen that shows it offers zoom. */
  needs_zoom: boolean;
}

const LEAST_TICK_GAP = 0.1;

export function sceneTrack({ duration, ...scene }: Scene, { text, signal }: Host): Track {
  // Zoom goes to 16 times or the finest detail, and for long recordings to 50 pixels a second.
  const forLength = Math.ceil(Math.log2((50 * duration) / Math.min(innerWidth, 1200)));
  const steps = Math.max(4, forLength, ...scene.detail_levels);
  const lengths = Array.from({ length: steps + 1 }, (_, step) => duration / 2 ** step);
  const track = new Track(new Viewport(duration, lengths), text("position"), signal);
  track.element.dataset.visualization = scene.visualization;
  track.element.append(scrollBar(track.view));
  if (scene.visualization === "spectrogram") {
    track.element.append(frequencyAxis(scene.frequency_ticks, text));
  }
  return track;
}

/** Call once the track is in the page. */
export async function showScene(track: Track, scene: Scene, signal: AbortSignal): Promise<void> {
  const { peaks, spectrogram, duration, detail_levels: levels } = scene;
  let picture: Picture | undefined;
  if (peaks) picture = await loadWaveform({ url: peaks, duration, levels }, signal);
  if (spectrogram) {
    const isUltrasound = (scene.frequency_axis?.high_hz ?? 0) > HEARING_HZ;
    picture = await loadSpectrogram({ url: spectrogram, duration, levels }, signal, isUltrasound);
  }
  await track.show(picture);
}

function frequencyAxis(ticks: Scene["frequency_ticks"], text: Text): HTMLElement {
  const spaced: typeof ticks = [];
  for (const tick of [...ticks].sort((a, b) => b[1] - a[1])) {
    if ((spaced.at(-1)?.[1] ?? 2) - tick[1] >= LEAST_TICK_GAP) spaced.push(tick);
  }
  const labels = spaced.map(([hertz, share]) => {
    const unit = hertz < 1000 ? "hertz" : "kilohertz";
    const label = h("span", {}, text(unit, { value: hertz < 1000 ? hertz : hertz / 1000 }));
    label.style.bottom = `${100 * clamp(share, 0.04, 0.96)}%`;
    return label;
  });
  return h("div", { class: "frequencies", "aria-hidden": "true" }, ...labels);
}

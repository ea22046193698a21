// How much of a long recording is in view.
import { clamp, type Span } from "../../shared/time";
import { Viewport } from "../../timeline/viewport";

const USUAL_SECONDS = 16;

/** Views last a power of two seconds, so that their tiles of peaks are used again. */
export function searchView(duration: number): Viewport {
  const lengths = [];
  for (let seconds = 1; seconds < duration; seconds *= 2) lengths.unshift(seconds);
  return new Viewport(duration, [duration, ...lengths], Math.min(USUAL_SECONDS, duration));
}

/** The view that shows a region, zoomed so that its edges can be dragged. */
export function viewOf({ onset, offset }: Span, view: Viewport): [onset: number, seconds: number] {
  const least = 2 ** Math.ceil(Math.log2(1.25 * (offset - onset)));
  const most = Math.max(2 * USUAL_SECONDS, least);
  const seconds = Math.min(clamp(view.seconds, least, most), view.duration);
  const fits = onset >= view.onset + 0.1 * seconds && offset <= view.onset + 0.9 * seconds;
  const start = fits ? view.onset : (onset + offset - seconds) / 2;
  return [clamp(start, 0, view.duration - seconds), seconds];
}

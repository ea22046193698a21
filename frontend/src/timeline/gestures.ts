// Mouse, pen and touch on the track. Each time is worked out from where the pointer is, not from
// its steps, so that an edge stays under it after an overshoot or a scroll.
import { clamp } from "../shared/time";
import { type Box, bandBetween, lifted, type Side } from "./band";
import type { FrequencyAxis } from "./frequency";
import { dragged, type Grip, spanBetween } from "./geometry";
import type { Track } from "./track";

export interface GestureListener {
  /** With an axis, a drag on the picture also goes up and down. */
  axis?: FrequencyAxis;
  /** The length below which a drag cannot bring a region. */
  shortest?(): number;
  spanOf?(id: string | undefined): Box | undefined;
  /** A press and release in one place, on a region or not. */
  onTap(seconds: number, id: string | undefined, onPicture: boolean): void;
  /** A drag in progress; `id` is undefined while a new region is being drawn. */
  onDrag?(span: Box, id: string | undefined): void;
  onDrop?(span: Box, id: string | undefined, edit: "move" | "resize"): void;
  onCancel?(): void;
}

const SLOP_PIXELS = { mouse: 3, other: 8 };
const EDGE_PIXELS = 12;
const FASTEST_SCROLL = 20;

export function watchGestures(track: Track, signal: AbortSignal, listener: GestureListener): void {
  let gesture: AbortController | undefined;
  const begin = (press: PointerEvent) => {
    if (press.button !== 0 || !press.isPrimary) return;
    gesture?.abort();
    gesture = new AbortController();
    follow(track, press, listener, gesture);
  };
  track.sheet.addEventListener("pointerdown", begin, { signal });
  signal.addEventListener("abort", () => gesture?.abort());
}

/** As a share of the picture, from its bottom edge. */
function heightAt(track: Track, clientY: number): number {
  const { bottom, height } = track.surface.getBoundingClientRect();
  return (bottom - clientY) / height;
}

function follow(
  track: Track,
  press: PointerEvent,
  listener: GestureListener,
  gesture: AbortController,
): void {
  const { signal } = gesture;
  const target = press.target as HTMLElement;
  const pressed = target.closest<HTMLElement>("[data-region]")?.dataset.region;
  // A box is selected before it is moved, so that a new one can begin inside any other.
  const id = target.closest(".box:not(.selected)") ? undefined : pressed;
  const original = listener.spanOf?.(id);
  const { grip: edge, side } = target.dataset as { grip?: Grip; side?: Side };
  const resizes = Boolean(edge ?? side);
  const onPicture = target.closest(".surface") !== null;
  // Along the axis or an empty lane, a drag scrolls.
  const scrolls = !original && !onPicture;
  const origin = track.timeAt(press.clientX);
  const slop = press.pointerType === "mouse" ? SLOP_PIXELS.mouse : SLOP_PIXELS.other;
  const axis = onPicture ? listener.axis : undefined;
  const originHeight = heightAt(track, press.clientY);
  let [x, y] = [press.clientX, press.clientY];
  let moved = false;

  const span = (): Box => {
    const [now, height] = [track.timeAt(x), heightAt(track, y)];
    const limits = [track.view.duration, listener.shortest?.()] as const;
    if (!original) {
      const band = axis && bandBetween(originHeight, height, axis);
      return { ...spanBetween(origin, now, ...limits), ...band };
    }
    const times = dragged(original, edge ?? "body", side && !edge ? 0 : now - origin, ...limits);
    if (!axis || (edge && !side)) return times;
    return { ...times, ...lifted(original, side ?? "body", height - originHeight, axis) };
  };

  const scrollAtEdges = () => {
    if (signal.aborted) return;
    const { left, right } = track.element.getBoundingClientRect();
    const beyond = x - clamp(x, left + EDGE_PIXELS, right - EDGE_PIXELS);
    if (beyond) track.scrollBy(clamp(beyond / 2, -FASTEST_SCROLL, FASTEST_SCROLL));
    listener.onDrag?.(span(), id);
    requestAnimationFrame(scrollAtEdges);
  };

  const on = (type: "pointermove" | "pointerup" | "pointercancel", act: () => void) => {
    const ifOurs = (event: PointerEvent) => {
      if (event.pointerId !== press.pointerId) return;
      [x, y] = [event.clientX, event.clientY];
      act();
    };
    addEventListener(type, ifOurs, { signal });
  };
  const cancel = () => {
    gesture.abort();
    listener.onCancel?.();
  };

  track.sheet.setPointerCapture(press.pointerId);
  track.held = true;
  signal.addEventListener("abort", () => {
    track.held = false;
  });
  on("pointermove", () => {
    if (!moved && Math.hypot(x - press.clientX, axis ? y - press.clientY : 0) < slop) return;
    if (scrolls) track.view.moveTo(track.view.onset + origin - track.timeAt(x));
    else if (!moved) scrollAtEdges();
    moved = true;
  });
  on("pointerup", () => {
    gesture.abort();
    if (!moved) listener.onTap(origin, pressed, onPicture);
    else if (!scrolls) listener.onDrop?.(span(), id, resizes ? "resize" : "move");
  });
  // The browser cancels a touch that turns out to be a scroll of the page.
  on("pointercancel", cancel);
  addEventListener("keydown", (event) => event.key === "Escape" && cancel(), { signal });
}

// Mouse, pen and touch on the track. Each time is worked out from where the pointer is, not from
// its steps, so that an edge stays under it after an overshoot or a scroll.
import { clamp, type Span } from "../shared/time";
import { dragged, type Grip, spanBetween } from "./geometry";
import type { Track } from "./track";

export interface GestureListener {
  spanOf?(id: string | undefined): Span | undefined;
  /** A press and release in one place, on a region or not. */
  onTap(seconds: number, id: string | undefined): void;
  /** A drag in progress; `id` is undefined while a new region is being drawn. */
  onDrag?(span: Span, id: string | undefined): void;
  onDrop?(span: Span, id: string | undefined, grip: Grip): void;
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

function follow(
  track: Track,
  press: PointerEvent,
  listener: GestureListener,
  gesture: AbortController,
): void {
  const { signal } = gesture;
  const target = press.target as HTMLElement;
  const id = target.closest<HTMLElement>("[data-region]")?.dataset.region;
  const original = listener.spanOf?.(id);
  const grip = (target.dataset.grip ?? "body") as Grip;
  // Along the axis or an empty lane, a drag scrolls.
  const scrolls = !original && !target.closest(".surface");
  const origin = track.timeAt(press.clientX);
  const slop = press.pointerType === "mouse" ? SLOP_PIXELS.mouse : SLOP_PIXELS.other;
  let x = press.clientX;
  let moved = false;

  const span = () =>
    original
      ? dragged(original, grip, track.timeAt(x) - origin, track.view.duration)
      : spanBetween(origin, track.timeAt(x), track.view.duration);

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
      x = event.clientX;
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
    if (!moved && Math.abs(x - press.clientX) < slop) return;
    if (scrolls) track.view.moveTo(track.view.onset + origin - track.timeAt(x));
    else if (!moved) scrollAtEdges();
    moved = true;
  });
  on("pointerup", () => {
    gesture.abort();
    if (!moved) listener.onTap(origin, id);
    else if (!scrolls) listener.onDrop?.(span(), id, grip);
  });
  // The browser cancels a touch that turns out to be a scroll of the page.
  on("pointercancel", cancel);
  addEventListener("keydown", (event) => event.key === "Escape" && cancel(), { signal });
}

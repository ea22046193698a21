// Mouse, pen and touch on the track. Each time is worked out from where the pointer is, not from
// its steps, so that an edge stays under it after an overshoot or a scroll.
import { clamp } from "../shared/time";
import type { Span } from "../tasks/annotate/annotation";
import { dragged, type Grip, spanBetween } from "./geometry";
import type { Track } from "./track";

type Draggable = Pick<Track, "sheet" | "element" | "duration" | "timeAt" | "scrollBy">;

export interface GestureListener {
  spanOf(id: number): Span | undefined;
  /** A press and release in one place, on a region or not. */
  onTap(seconds: number, id: number | undefined): void;
  /** A drag in progress; `id` is undefined while a new region is being drawn. */
  onDrag(span: Span, id: number | undefined): void;
  onDrop(span: Span, id: number | undefined, grip: Grip): void;
  onCancel(): void;
}

const SLOP_PIXELS = { mouse: 3, other: 8 };
const EDGE_PIXELS = 12;
const FASTEST_SCROLL = 20;

export function watchGestures(
  track: Draggable,
  listener: GestureListener,
  signal: AbortSignal,
): void {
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
  track: Draggable,
  press: PointerEvent,
  listener: GestureListener,
  gesture: AbortController,
): void {
  const { signal } = gesture;
  const target = press.target as HTMLElement;
  const held = target.closest<HTMLElement>("[data-region]")?.dataset.region;
  const id = held === undefined ? undefined : Number(held);
  const original = id === undefined ? undefined : listener.spanOf(id);
  const grip = (target.dataset.grip ?? "body") as Grip;
  const draws = target.closest(".surface") !== null;
  const origin = track.timeAt(press.clientX);
  const slop = press.pointerType === "mouse" ? SLOP_PIXELS.mouse : SLOP_PIXELS.other;
  let x = press.clientX;
  let dragging = false;

  const span = () =>
    original
      ? dragged(original, grip, track.timeAt(x) - origin, track.duration)
      : spanBetween(origin, track.timeAt(x), track.duration);

  const scrollAtEdges = () => {
    if (signal.aborted) return;
    const { left, right } = track.element.getBoundingClientRect();
    const beyond = x - clamp(x, left + EDGE_PIXELS, right - EDGE_PIXELS);
    if (beyond) track.scrollBy(clamp(beyond / 2, -FASTEST_SCROLL, FASTEST_SCROLL));
    listener.onDrag(span(), id);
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
    listener.onCancel();
  };

  track.sheet.setPointerCapture(press.pointerId);
  on("pointermove", () => {
    if (dragging || Math.abs(x - press.clientX) < slop || !(original || draws)) return;
    dragging = true;
    scrollAtEdges();
  });
  on("pointerup", () => {
    gesture.abort();
    if (dragging) listener.onDrop(span(), id, grip);
    else listener.onTap(origin, id);
  });
  // The browser cancels a touch that turns out to be a scroll of the page.
  on("pointercancel", cancel);
  addEventListener("keydown", (event) => event.key === "Escape" && cancel(), { signal });
}

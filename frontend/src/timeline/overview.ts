// Two ways to see where a view lies in the whole recording, and to move it: a scroll bar and a map.
import { h } from "../shared/dom";
import { clamp } from "../shared/time";
import { Track } from "./track";
import { Viewport } from "./viewport";

/** Shown only while the view is zoomed. */
export function scrollBar(view: Viewport): HTMLElement {
  const bar = h("div", { class: "scroll-bar", hidden: true });
  view.onChange(() => {
    bar.hidden = view.seconds === view.duration;
  });
  addWindow(bar, view);
  return bar;
}

/** A small track of the whole recording. `onJump` gets the moment that the person goes to. */
export function mapOf(
  view: Viewport,
  name: string,
  player: { position: number },
  onJump: (seconds: number) => void,
  signal: AbortSignal,
): Track {
  const map = new Track(new Viewport(view.duration), name, signal);
  map.element.classList.add("map");
  addWindow(map.surface, view, onJump);
  map.surface.addEventListener("keydown", (event) => {
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!direction || event.altKey) return;
    event.preventDefault();
    event.stopPropagation();
    onJump(player.position + (direction * view.duration) / (event.shiftKey ? 10 : 100));
  });
  return map;
}

function addWindow(strip: HTMLElement, view: Viewport, onDrop?: (seconds: number) => void): void {
  const window = strip.appendChild(h("div", { class: "window" }));
  const draw = () => {
    window.style.left = `${(100 * view.onset) / view.duration}%`;
    window.style.width = `${(100 * view.seconds) / view.duration}%`;
  };
  view.onChange(draw);
  draw();
  const timeOf = ({ clientX }: PointerEvent) => {
    const { left, width } = strip.getBoundingClientRect();
    return clamp((clientX - left) / width, 0, 1) * view.duration;
  };
  const look = (event: PointerEvent) => {
    if (strip.hasPointerCapture(event.pointerId)) view.moveTo(timeOf(event) - view.seconds / 2);
  };
  strip.addEventListener("pointerdown", (event) => {
    if (event.button === 0) strip.setPointerCapture(event.pointerId);
    look(event);
  });
  strip.addEventListener("pointermove", look);
  strip.addEventListener("pointerup", (event) => {
    if (strip.hasPointerCapture(event.pointerId)) onDrop?.(timeOf(event));
  });
}

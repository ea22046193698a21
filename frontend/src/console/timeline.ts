import { h } from "../shared/dom";
import { fitted, HEARING_HZ } from "../timeline/narrowing";

let sounding: HTMLAudioElement | undefined;

/** A play button in the place of the browser's controls, a playhead, and a click to play from. */
export function startTimeline(figure: HTMLElement): void {
  const audio = figure.querySelector("audio") as HTMLAudioElement;
  const axis = figure.querySelector(".axis") as Element;
  // That of the file, which may be a slowed copy.
  const duration = Number(figure.dataset.duration) * Number(figure.dataset.slowdown);
  const name = audio.getAttribute("aria-label");
  const button = h("button", { type: "button", class: "play secondary small" });

  const picture = figure.querySelector("img");
  if (picture && Number(picture.dataset.highHz) > HEARING_HZ) {
    if (picture.complete && picture.naturalWidth) void keepThinMarks(picture);
    else picture.addEventListener("load", () => keepThinMarks(picture), { once: true });
  }

  function draw(): void {
    figure.style.setProperty("--at", String(Math.min(1, audio.currentTime / duration)));
    if (!audio.paused) requestAnimationFrame(draw);
  }

  function mark(): void {
    button.textContent = audio.error ? "Cannot play" : audio.paused ? "Play" : "Pause";
    button.setAttribute("aria-label", `${button.textContent} ${name}`);
    figure.classList.toggle("started", !audio.ended && (!audio.paused || audio.currentTime > 0));
    draw();
  }

  function play(): void {
    if (sounding !== audio) sounding?.pause();
    sounding = audio;
    audio.play().catch(mark);
  }

  button.addEventListener("click", () => (audio.paused ? play() : audio.pause()));
  figure.addEventListener("click", (event) => {
    const { left, width } = axis.getBoundingClientRect();
    if (event.target === button || event.clientX < left) return;
    audio.currentTime = (duration * (event.clientX - left)) / width;
    play();
  });
  for (const type of ["play", "pause", "ended", "error"]) audio.addEventListener(type, mark);
  audio.hidden = true;
  axis.previousElementSibling?.append(button);
  mark();
}

async function keepThinMarks(picture: HTMLImageElement): Promise<void> {
  const bitmap = await createImageBitmap(picture);
  const shown = fitted(bitmap, Math.round(picture.clientWidth * devicePixelRatio) || bitmap.width);
  if (shown instanceof HTMLCanvasElement) picture.src = shown.toDataURL();
  bitmap.close();
}

// One player serves every scene, so that a page of thousands loads no audio until it is asked.
const audio = new Audio();
const playhead = Object.assign(document.createElement("div"), { className: "playhead" });
let scene = null;
let restingText = "";
let stopAt = Infinity;

function show() {
  const time = audio.currentTime / scene.dataset.slowdown;
  if (time >= stopAt) audio.pause();
  playhead.style.left = `${(100 * time) / scene.dataset.duration}%`;
  scene.querySelector("button").setAttribute("aria-pressed", String(!audio.paused));
  const clock = `${Math.floor(time / 60)}:${(time % 60).toFixed(1).padStart(4, "0")}`;
  scene.querySelector("output").value = audio.error ? "Cannot play this file" : clock;
  if (!audio.paused && !audio.error) requestAnimationFrame(show);
}

function play(chosen, start, end = Infinity) {
  if (chosen !== scene) {
    if (scene) {
      scene.querySelector("button").setAttribute("aria-pressed", "false");
      scene.querySelector("output").value = restingText;
    }
    scene = chosen;
    restingText = scene.querySelector("output").value;
    scene.querySelector(".track").append(playhead);
    audio.src = scene.dataset.audio;
  }
  if (start !== undefined) audio.currentTime = start * scene.dataset.slowdown;
  stopAt = end;
  audio.play().catch(show);
}

for (const type of ["play", "pause", "error"]) audio.addEventListener(type, show);

document.addEventListener("click", ({ target, clientX }) => {
  const link = target.closest('a[href^="#"]');
  if (link) document.querySelector(link.hash).open = true;
  const chosen = target.closest(".scene");
  const event = target.closest("[data-span]");
  const track = target.closest(".track");
  if (event) {
    play(chosen, ...event.dataset.span.split(" ").map(Number));
  } else if (track) {
    const { left, width } = track.getBoundingClientRect();
    play(chosen, ((clientX - left) / width) * chosen.dataset.duration);
  } else if (target.closest("button")) {
    if (chosen === scene && !audio.paused) audio.pause();
    else play(chosen);
  }
});

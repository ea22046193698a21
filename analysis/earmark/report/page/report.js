"use strict";

const byId = (id) => document.getElementById(id);

let folded = [];
addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll("details:not([open])")];
  for (const details of folded) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of folded) details.open = false;
});

/** A scene's boxes over its spectrogram. `pointed` is the trial to pick out, if any. */
function drawBoxes(panel, { left, width, x }, labels, pointed) {
  const canvas = byId("box-panel");
  canvas.hidden = !panel;
  if (!panel) return;
  const [height, scale] = [Math.max(150, Math.min(240, width / 3)), Math.max(2, devicePixelRatio)];
  Object.assign(canvas, { width: width * scale, height: height * scale });
  const pen = canvas.getContext("2d");
  const y = (share) => height * (1 - share);
  pen.scale(scale, scale);
  pen.fillStyle = "#f6f7f9";
  pen.fillRect(left, 0, width - left, height);
  pen.globalAlpha = 0.6;
  if (panel.image?.complete) pen.drawImage(panel.image, left, 0, x(panel.seconds) - left, height);
  Object.assign(pen, { globalAlpha: 1, fillStyle: "#566273", font: "12px system-ui, sans-serif", textAlign: "right", textBaseline: "middle" });
  let above = Number.NEGATIVE_INFINITY;
  for (const [hertz, share] of [...panel.ticks].reverse()) {
    if (y(share) - above < 14) continue;
    above = y(share);
    pen.fillText(hertz < 1000 ? `${hertz} Hz` : `${hertz / 1000} kHz`, left - 8, Math.max(7, above));
    pen.fillRect(left - 4, above, 4, 1);
  }
  for (const [onset, offset, code, bottom, top, trial] of panel.boxes) {
    const stands = trial === null || trial === pointed;
    pen.strokeStyle = trial === null ? "#1b2430" : labels[code][1];
    pen.setLineDash(trial === pointed ? [6, 3] : []);
    pen.lineWidth = stands ? 2 : 1;
    pen.globalAlpha = stands ? 1 : pointed === undefined ? 0.7 : 0.12;
    pen.strokeRect(x(onset), y(top), x(offset) - x(onset), y(bottom) - y(top));
  }
}

function scenePlayer({ scenes, labels, unasked, sounds, panels = {} }) {
  const [select, audio, canvas] = ["scene", "sound", "regions"].map(byId);
  const [TRUTH, GAP, AXIS] = [14, 10, 20];
  let layout;
  let slowdown = 1;

  function draw() {
    const scene = scenes[select.selectedIndex];
    const asked = (answer, code) => !unasked[answer[3]].includes(code);
    const truth = (scene.truth ?? []).filter((event) => scene.answers.some((answer) => asked(answer, event[2])));
    const all = [...truth, ...scene.answers.flatMap((answer) => answer[2])];
    const count = (code) => all.filter((region) => region[2] === code).length;
    const classes = [...new Set(all.map((region) => region[2]))].sort((a, b) => count(b) - count(a));
    const duration = all.reduce((end, region) => Math.max(end, region[1]), scene.duration) || 1;
    const line = Math.min(6, 90 / scene.answers.length);
    // In a class that is not in the truth, only those who marked it take a line.
    let bottom = 0;
    const bands = classes.map((code) => {
      const has = (regions) => regions.some((region) => region[2] === code);
      const everyone = !scene.truth || has(scene.truth);
      const answers = scene.answers.filter((answer) => (everyone && asked(answer, code)) || has(answer[2]));
      const top = bottom;
      bottom += TRUTH + 3 + line * answers.length + GAP;
      return { code, answers, top, bottom };
    });
    const [width, height] = [canvas.clientWidth, bottom + AXIS];
    const left = Math.min(130, width / 4);
    const x = (time) => left + ((width - left - 1) * time) / duration;
    layout = { scene, duration, line, bands, left, width, x };

    const scale = Math.min(Math.max(2, devicePixelRatio), 16000 / height);
    Object.assign(canvas, { width: width * scale, height: height * scale });
    const pen = canvas.getContext("2d");
    pen.scale(scale, scale);
    pen.font = "12px system-ui, sans-serif";
    for (const { code, answers, top, bottom } of bands) {
      const mark = (regions, y, thickness) => {
        for (const [onset, offset, label] of regions) {
          if (label === code) pen.fillRect(x(onset), y, Math.max(1, x(offset) - x(onset)), thickness);
        }
      };
      pen.fillStyle = "#f6f7f9";
      pen.fillRect(left, top, width - left, bottom - top - GAP);
      pen.fillStyle = "#1b2430";
      pen.fillText(labels[code][0], 0, top + 11, left - 8);
      mark(truth, top, TRUTH);
      pen.fillStyle = labels[code][1];
      answers.forEach((answer, row) => mark(answer[2], top + TRUTH + 3 + row * line, line));
    }
    pen.fillStyle = "#566273";
    const power = 10 ** Math.floor(Math.log10(duration / 5));
    const step = [1, 2, 5, 10].map((k) => k * power).find((size) => duration / size <= 6);
    for (let time = 0; time <= duration; time += step) {
      pen.textAlign = x(time) > width - 20 ? "right" : "center";
      pen.fillText(`${+time.toFixed(3)} s`, x(time), height - 8);
    }
    showBoxes();
    placePlayhead();
  }

  function showBoxes(pointed) {
    const panel = Object.hasOwn(panels, layout.scene.name) && panels[layout.scene.name];
    if (panel.picture && !panel.image) {
      panel.image = Object.assign(new Image(), { src: panel.picture, onload: () => showBoxes() });
    }
    drawBoxes(panel, layout, labels, pointed);
  }

  function placePlayhead() {
    byId("playhead").style.left = `${layout.x(audio.currentTime / slowdown)}px`;
  }

  function follow() {
    placePlayhead();
    if (!audio.paused) requestAnimationFrame(follow);
  }

  function choose() {
    const { src, why, slowed = 1 } = sounds[scenes[select.selectedIndex].name];
    slowdown = slowed;
    audio.pause();
    audio.hidden = byId("playhead").hidden = !src;
    if (src) audio.src = src;
    byId("silent").textContent = why ?? (slowed > 1 ? `Slowed ${slowed}×, since it holds sound too high to hear.` : "");
    draw();
  }

  for (const { name, levels } of scenes) select.add(new Option(levels ? `${name} (${levels})` : name));
  select.addEventListener("change", choose);
  addEventListener("resize", draw);
  audio.addEventListener("play", follow);
  audio.addEventListener("timeupdate", placePlayhead);
  byId("stage").addEventListener("click", ({ offsetX }) => {
    const { left, width, duration } = layout;
    if (audio.hidden || offsetX < left) return;
    audio.currentTime = (slowdown * duration * (offsetX - left)) / (width - left);
    audio.play();
  });
  canvas.addEventListener("pointermove", ({ offsetY }) => {
    const { scene, bands, line } = layout;
    const band = bands.find(({ bottom }) => offsetY < bottom);
    const answer = band?.answers[Math.floor((offsetY - band.top - TRUTH - 3) / line)];
    const truth = scene.truth && offsetY - band?.top < TRUTH ? "The truth" : "\u00a0";
    byId("pointed").textContent = answer ? `Participant ${answer[0]} ${answer[1] && `(${answer[1]})`}` : truth;
    showBoxes(answer?.[4]);
  });
  canvas.addEventListener("pointerleave", () => showBoxes());
  choose();
}

if (byId("scene-data")) scenePlayer(JSON.parse(byId("scene-data").textContent));

// The `count` step in the browser: a Play button, and a number for each label.
export default function ({ root, screen, player, draft, save, text }) {
  const counts = draft.counts ?? Object.fromEntries(screen.labels.map(({ value }) => [value, 0]));
  let reached = draft.reached ?? 0;
  const keep = () => save({ counts, reached });

  // The player itself keeps to the study's `plays`, and the page shows how many are left.
  const play = document.createElement("button");
  const showPlay = () => {
    const caption = text(player.playing ? "pause" : "play");
    if (play.textContent !== caption) play.textContent = caption;
    play.disabled = player.spent && !player.playing;
  };
  play.type = "button";
  play.onclick = () => player.toggle();
  player.on("change", showPlay);
  player.on("heard", (_start, end) => {
    reached = Math.max(reached, end);
    keep();
  });
  showPlay();

  const fields = document.createElement("div");
  fields.style.cssText = "display: grid; gap: 1rem";
  fields.style.gridTemplateColumns = "repeat(auto-fill, minmax(7rem, 1fr))";
  for (const { value, text: name } of screen.labels) {
    const field = document.createElement("label");
    const input = document.createElement("input");
    Object.assign(input, { type: "number", min: 0, max: screen.most, value: counts[value] });
    input.style.cssText = "width: 100%; margin-top: 0.25rem; padding: 0.5rem";
    input.onfocus = () => input.select();
    input.oninput = () => {
      if (input.validity.valid) counts[value] = Number(input.value);
      keep();
    };
    field.append(name, input);
    fields.append(field);
  }
  root.classList.add("stack");
  root.append(play, fields);

  return {
    check() {
      if (!reached) return text("volume_unplayed");
      return root.querySelector(":invalid")?.validationMessage;
    },
    answer: () => ({ counts, heard: Math.min(1, reached / screen.duration) }),
  };
}

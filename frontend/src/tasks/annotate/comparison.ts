// A person's regions under the true ones, to look at and to play.
import { loggedPlayer } from "../../playback/logged-player";
import { h } from "../../shared/dom";
import type { Host } from "../../shared/host";
import { watchGestures } from "../../timeline/gestures";
import { watchKeys } from "../../timeline/keys";
import { Bands, Lanes } from "../../timeline/layers";
import { Toolbar } from "../../timeline/toolbar";
import { inOrder, type Mark, type Sound } from "./annotation";
import { SoundList } from "./list";
import { type Scene, sceneTrack, showScene } from "./scene";
import { lookOf } from "./wording";

export interface Compared extends Scene {
  truth: Mark[];
  regions: Mark[];
}

const LONG_SECONDS = 30;

/** Call `mount` once `element` is in the page. */
export function comparison(compared: Compared, host: Host) {
  const { text, signal } = host;
  const player = loggedPlayer(compared, host);
  const track = sceneTrack(compared, host);
  // Feedback offers no aid that a condition might have switched off for the task itself.
  const toolbar = new Toolbar(player, track, host, { zoom: compared.duration > LONG_SECONDS });
  const look = (region: Sound) => lookOf(region, compared.labels, text);
  const play = (region: Sound) => {
    show(region.id);
    player.play(region.onset, region.offset);
  };
  let lastId = 0;
  const side = (marks: Mark[], heading: string, bands: Bands[]) => {
    track.sheet.append(h("div", { class: "lanes-heading" }, heading));
    return {
      regions: inOrder(marks.map((mark) => ({ ...mark, id: ++lastId }))),
      layers: [new Lanes(track), ...bands],
      list: new SoundList(heading, text("feedback_none"), text, { onSelect: play, onPlay: play }),
    };
  };
  const sides = [
    side(compared.truth, text("feedback_truth"), [new Bands(track)]),
    side(compared.regions, text("feedback_yours"), []),
  ];
  const show = (selected?: number) => {
    for (const { regions, layers, list } of sides) {
      const shapes = regions.map((region) => ({ ...region, ...look(region) }));
      for (const layer of layers) layer.show(shapes, selected);
      list.show(regions, look, selected);
    }
  };
  watchGestures(track, signal, {
    onTap: (seconds, id) => {
      const region = sides.flatMap(({ regions }) => regions).find((r) => String(r.id) === id);
      if (region) play(region);
      else toolbar.seek(seconds);
    },
  });
  const element = h(
    "div",
    { class: "annotator comparison" },
    h("div", { class: "card recording" }, toolbar.build(), track.element),
    ...sides.map(({ list }) => list.element),
  );
  watchKeys(element, host, toolbar.actions);
  show();
  return { element, mount: () => Promise.all([showScene(track, compared, signal), player.ready]) };
}

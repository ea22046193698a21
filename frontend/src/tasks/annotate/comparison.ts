// A person's regions under the true ones, to look at and to play.
import { loggedPlayer } from "../../playback/logged-player";
import { h } from "../../shared/dom";
import type { Host } from "../../shared/host";
import { bandOf, passBand } from "../../timeline/band";
import { Boxes } from "../../timeline/boxes";
import type { FrequencyAxis } from "../../timeline/frequency";
import { watchGestures } from "../../timeline/gestures";
import { watchKeys } from "../../timeline/keys";
import { Bands, Lanes, type Layer } from "../../timeline/layers";
import { Toolbar } from "../../timeline/toolbar";
import { inOrder, type Mark, type Sound } from "./annotation";
import { SoundList } from "./list";
import { type Scene, sceneTrack, showScene } from "./scene";
import { lookOf } from "./wording";

export interface Compared extends Scene {
  boxes: FrequencyAxis | null;
  /** Null where the recording has no truth with times. */
  truth: Mark[] | null;
  regions: Mark[];
}

/** Call `mount` once `element` is in the page. */
export function comparison(compared: Compared, host: Host) {
  const { text, signal } = host;
  const player = loggedPlayer(compared, host);
  const track = sceneTrack(compared, host);
  // Feedback offers no aid that a condition might have switched off for the task itself.
  const toolbar = new Toolbar(player, track, host, { zoom: compared.needs_zoom });
  const look = (region: Sound) => lookOf(region, compared.labels, text);
  const play = (region: Sound) => {
    show(region.id);
    player.play(region.onset, region.offset, passBand(region));
  };
  let lastId = 0;
  const side = (marks: Mark[], heading: string, onPicture: Layer[]) => {
    track.sheet.append(h("div", { class: "lanes-heading" }, heading));
    return {
      regions: inOrder(marks.map((mark) => ({ ...mark, id: ++lastId }))),
      layers: [new Lanes(track), ...onPicture],
      list: new SoundList(heading, text("feedback_none"), text, { onSelect: play, onPlay: play }),
    };
  };
  const axis = compared.boxes;
  // A truth with no bands is not drawn as boxes, or it would seem that each should be full height.
  const trueAxis = compared.truth?.some(bandOf) && axis;
  const sides = [
    compared.truth &&
      side(compared.truth, text("feedback_truth"), [
        trueAxis ? new Boxes(track, trueAxis) : new Bands(track),
      ]),
    side(
      compared.regions,
      text("feedback_yours"),
      axis ? [new Boxes(track, axis, false, "theirs")] : [],
    ),
  ].filter((shown) => shown !== null);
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
    h(
      "div",
      { class: "card recording" },
      toolbar.build(),
      track.element,
      trueAxis && h("p", { class: "muted box-key" }, text("feedback_boxes")),
    ),
    ...sides.map(({ list }) => list.element),
  );
  watchKeys(element, host, toolbar.actions);
  show();
  return { element, mount: () => Promise.all([showScene(track, compared, signal), player.ready]) };
}

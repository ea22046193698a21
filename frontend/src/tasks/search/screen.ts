// Lays the search out on the page, and connects the pointer and the keys.
import { fill, h, setText } from "../../shared/dom";
import { overruledNotice } from "../../sync/overruled-notice";
import { button, caption } from "../../timeline/controls";
import { type Actions, watchKeys } from "../../timeline/keys";
import { Bands } from "../../timeline/layers";
import { mapOf } from "../../timeline/overview";
import { PeakTiles, waveform } from "../../timeline/pictures";
import { RegionEditor } from "../../timeline/region-editor";
import { Toolbar } from "../../timeline/toolbar";
import { Track } from "../../timeline/track";
import { labelled, outlookText, suggestions } from "./lists";
import type { Search } from "./search";
import { selection } from "./selection";
import type { Item } from "./types";
import "./search.css";

const RATES = [1, 1.5, 2, 3];

const look = ({ verdict }: Item) => ({ style: `verdict-${verdict}` });

export function layOut(root: HTMLElement, search: Search): void {
  const { host, view, listening, labels, adviser, state } = search;
  const { text, signal } = host;
  const { player } = listening;
  const track = new Track(view, text("position"), signal);
  const toolbar = new Toolbar(player, track, host, {
    rates: RATES,
    zoom: true,
    long: true,
    transport: listening,
    focus: () => (view.contains(player.position) ? undefined : view.onset + view.seconds / 2),
  });
  const editor = new RegionEditor(search, track, player, host, {
    lanes: false,
    undo: true,
    look,
    onTap: (seconds, item) => {
      if (item) search.select(item.id);
      toolbar.seek(seconds);
    },
  });
  search.isMarking = () => editor.isMarking;
  const map = mapOf(view, text("search_map"), player, (to) => toolbar.seek(to), signal);
  const mapBands = new Bands(map);
  player.on("change", () => map.showPosition(player.position, player.playing));

  const example = button("", () => listening.toggleExample());
  const bar = selection(search, editor.edges.element);
  const lists = [...(state.suggests ? [suggestions(search)] : []), labelled(search)];
  const overruled = overruledNotice(labels, text, search.options.elapsed);
  const saving = h("p", { class: "search-saving" });
  const trouble = h("p", { class: "trouble", role: "alert" });
  const news = h("p", { class: "visually-hidden", role: "status" });
  const advice = h("p", { class: "visually-hidden", role: "status" });
  const tools = toolbar.build({
    afterPlay: state.has_example && example,
    beforeAids: editor.markButton,
    afterAids: editor.historyButtons,
  });
  const actions = { ...toolbar.actions, ...editor.actions, ...ownActions(search) };
  const helps = { seek: { help: "search_help_seek" }, speed: { help: "search_help_speed" } };
  if (!state.switches.plays_on) {
    Object.assign(helps, { yes: { help: "search_help_is" }, no: { help: "search_help_is_not" } });
  }
  const screen = h(
    "div",
    { class: "search" },
    overruled.element,
    h("div", { class: "card" }, tools, map.element, track.element, bar.element),
    h("div", { class: "search-lists" }, ...lists.map(({ element }) => element)),
    h("div", { class: "search-foot" }, watchKeys(root, host, actions, helps), saving),
    ...[trouble, news, advice],
  );
  fill(root, screen);

  search.onChange = () => {
    const hadFocus = screen.contains(document.activeElement);
    const { items } = search;
    editor.show(items);
    const marks = items.filter(({ verdict }) => verdict !== "other");
    mapBands.show(marks.map((item) => ({ ...item, ...look(item) })));
    toolbar.showPosition();
    caption(example, listening.example?.playing ? "pause" : "play", text("search_example"), "E");
    for (const panel of [overruled, bar, ...lists]) panel.show();
    if (hadFocus && !screen.contains(document.activeElement)) {
      track.surface.focus({ preventScroll: true });
    }
    const { saveState } = labels;
    const fine = saveState === "saved" || saveState === "saving";
    saving.dataset.state = fine ? saveState : "not_saved";
    const sign = saveState === "saved" ? "check" : fine ? "clock" : "alert";
    caption(saving, sign, text(saving.dataset.state));
    setText(trouble, search.problem || (fine ? "" : text(`save_${saveState}`)));
    setText(news, search.news);
    const { outlook, hasFound } = adviser;
    setText(advice, outlook?.stop ? outlookText(outlook, hasFound, text) : "");
    for (const coming of search.comingViews) tiles.of(coming);
  };
  const newTiles = () => new PeakTiles(`${search.options.api}peaks/`, view.duration, signal);
  const [tiles, mapTiles] = [newTiles(), newTiles()];
  track.onDraw(() => {
    if (player.playing) tiles.of({ onset: view.offset, offset: view.offset + view.seconds });
  });
  // The view is set first, so that no waveform is fetched in vain.
  search.start();
  track.show(waveform((span, onLoad) => tiles.of(span, onLoad), signal));
  map.show(waveform((span, onLoad) => mapTiles.of(span, onLoad), signal));
  const refresh = () => !document.hidden && search.refresh().catch(() => {});
  document.addEventListener("visibilitychange", refresh, { signal });
}

function ownActions(search: Search): Actions {
  const { listening, state } = search;
  return {
    ...(state.suggests && {
      yes: () => search.answer("target"),
      no: () => search.selected?.suggestion && search.remove(search.selected),
      playAll: state.switches.play_all && (() => listening.toggleTour()),
      rejectHeard: state.switches.play_all && (() => search.rejectHeard()),
    }),
    example: state.has_example && (() => listening.toggleExample()),
    playRegion: () => search.goTo(search.selected?.id, true),
    step: (chord) => search.step(chord === "arrowup" ? -1 : 1),
  };
}

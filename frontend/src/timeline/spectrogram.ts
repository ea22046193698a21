// The server's picture of the whole recording, and over it the finer tiles of a zoomed view.
import { loadMedia } from "../playback/media";
import { h } from "../shared/dom";
import type { Span } from "../shared/time";
import { DetailTiles, type PictureSource } from "./detail";
import { background, type Content, fitted, pixelsOf } from "./narrowing";
import { type Picture, slide } from "./pictures";

const MOST_COLUMNS = 2560;

/** With `hasThinMarks`, no mark is lost where the picture has more columns than the screen. */
export async function loadSpectrogram(
  source: PictureSource,
  signal: AbortSignal,
  hasThinMarks: boolean,
): Promise<Picture> {
  const { bytes, type } = await loadMedia(source.url);
  const bitmap = await createImageBitmap(new Blob([bytes], { type }));
  // An <img> would leave its pixels in the browser's cache, 2 MB for every trial.
  const whole = h("canvas", { width: bitmap.width, height: bitmap.height });
  whole.getContext("2d")?.drawImage(bitmap, 0, 0);
  const element = h("div", { class: "spectrogram" }, whole);
  // Green is most of what makes a colour look light.
  const isLight = background(pixelsOf(bitmap, 32, 16).data)[1] > 150;
  bitmap.close();
  const inView = h("canvas", { width: 0, height: whole.height });
  const recording = { onset: 0, offset: source.duration };
  const read = async (response: Response) => createImageBitmap(await response.blob());
  const tiles = new DetailTiles(source, read, signal, (tile) => tile.close());
  return {
    element,
    isLight,
    async draw(view, width, onLoad) {
      const { zoomed, complete, ready, coarser } = tiles.of(view, onLoad);
      // Stretched to the deepest zoom, the whole picture would be wider than a page can be.
      const shown = zoomed || hasThinMarks ? inView : whole;
      if (!shown.parentNode) element.replaceChildren(shown);
      if (shown === whole) {
        slide(whole, recording, view);
        return true;
      }
      inView.width = Math.min(Math.round(width * devicePixelRatio), MOST_COLUMNS);
      const standIns = zoomed && complete ? [] : [{ ...recording, content: whole }, ...coarser];
      for (const tile of [...standIns, ...ready]) {
        const columns = (inView.width * (tile.offset - tile.onset)) / (view.offset - view.onset);
        const content = hasThinMarks ? fitted(tile.content, Math.round(columns)) : tile.content;
        paint(inView, view, { ...tile, content });
      }
      return complete;
    },
  };
}

function paint(
  canvas: HTMLCanvasElement,
  view: Span,
  { onset, offset, content }: Span & { content: Content },
): void {
  const toCanvas = canvas.width / (view.offset - view.onset);
  const toContent = content.width / (offset - onset);
  // Whole pixels on the canvas, so that no seam shows between two tiles.
  const left = Math.round((Math.max(onset, view.onset) - view.onset) * toCanvas);
  const right = Math.round((Math.min(offset, view.offset) - view.onset) * toCanvas);
  const from = Math.max(0, (view.onset + left / toCanvas - onset) * toContent);
  const to = Math.min(content.width, (view.onset + right / toCanvas - onset) * toContent);
  const context = canvas.getContext("2d");
  if (!context || right <= left) return;
  context.imageSmoothingQuality = "medium";
  const { height } = canvas;
  context.drawImage(content, from, 0, to - from, height, left, 0, right - left, height);
}

// A browser shrinks a picture by leaving columns out, and a bat's call may be in just one of them.
import { h } from "../shared/dom";

// Up to this many columns a pixel, a browser's own shrinking only dims a thin mark.
const MOST_SHRINKING = 1.5;

export type Content = HTMLCanvasElement | ImageBitmap;

/** A picture that reaches above this may hold such calls. */
export const HEARING_HZ = 20_000;

/** Pixels of four bytes each, row by row. */
export interface Pixels {
  data: Uint8ClampedArray;
  width: number;
  height: number;
}

/** With fewer columns. Of the pixels that become one, it keeps the least like the background. */
export function narrowed({ data, width, height }: Pixels, columns: number) {
  const [red, green, blue] = background(data);
  const kept = new Uint8ClampedArray(4 * columns * height);
  const distances = new Int16Array(columns);
  for (let y = 0; y < height; y++) {
    distances.fill(-1);
    for (let x = 0; x < width; x++) {
      const from = 4 * (y * width + x);
      const distance =
        Math.abs((data[from] ?? 0) - red) +
        Math.abs((data[from + 1] ?? 0) - green) +
        Math.abs((data[from + 2] ?? 0) - blue);
      const column = Math.floor(((x + 0.5) * columns) / width);
      if (distance <= (distances[column] ?? 0)) continue;
      distances[column] = distance;
      const to = 4 * (y * columns + column);
      for (let byte = 0; byte < 4; byte++) kept[to + byte] = data[from + byte] ?? 0;
    }
  }
  return kept;
}

const SAMPLED_PIXELS = 499;

/** The median of each of red, green and blue. */
export function background(data: Uint8ClampedArray): [number, number, number] {
  const median = (channel: number) => {
    const sampled = Uint8Array.from({ length: SAMPLED_PIXELS }, (_, index) => {
      return data[4 * Math.floor((index * data.length) / 4 / SAMPLED_PIXELS) + channel] ?? 0;
    });
    return sampled.sort()[SAMPLED_PIXELS >> 1] ?? 0;
  };
  return [median(0), median(1), median(2)];
}

const lastFitted = new WeakMap<Content, HTMLCanvasElement>();

/** A copy that can be shown so many pixels wide, or else the picture itself. */
export function fitted(content: Content, columns: number): Content {
  if (content.width <= MOST_SHRINKING * columns) return content;
  const known = lastFitted.get(content);
  if (known?.width === columns) return known;
  const canvas = h("canvas", { width: columns, height: content.height });
  const pixels = narrowed(pixelsOf(content, content.width, content.height), columns);
  canvas.getContext("2d")?.putImageData(new ImageData(pixels, columns), 0, 0);
  lastFitted.set(content, canvas);
  return canvas;
}

export function pixelsOf(content: Content, width: number, height: number): ImageData {
  const context = h("canvas", { width, height }).getContext("2d", { willReadFrequently: true });
  context?.drawImage(content, 0, 0, width, height);
  return context?.getImageData(0, 0, width, height) ?? new ImageData(width, height);
}

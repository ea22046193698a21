// The arithmetic of a box's band. Heights are shares of the picture, from its bottom edge.
import { parseNumber, plainDigits } from "../shared/number";
import type { Text } from "../shared/text";
import { clamp, formatSpan, type Span } from "../shared/time";
import { type FrequencyAxis, hertzAt, shareOf } from "./frequency";

export interface Band {
  low_hz: number;
  high_hz: number;
}

/** A span that may have a band. */
export interface Box extends Span {
  low_hz?: number | null;
  high_hz?: number | null;
}

export type Side = keyof Band;

/** The least height to which a drag or a key can bring a box. A typed band may be thinner. */
const THINNEST = 0.02;

export function bandOf({ low_hz, high_hz }: Box): Band | undefined {
  return low_hz == null || high_hz == null ? undefined : { low_hz, high_hz };
}

/** What of a box is heard, as a player takes it. */
export function passBand(box: Box): [number, number] | undefined {
  const band = bandOf(box);
  return band && [band.low_hz, band.high_hz];
}

/** The heights of a box's bottom and top. Without a band it fills the picture. */
export function heightsOf(box: Box, axis: FrequencyAxis): [number, number] {
  const { low_hz, high_hz } = bandOf(box) ?? axis;
  return [clamp(shareOf(axis, low_hz), 0, 1), clamp(shareOf(axis, high_hz), 0, 1)];
}

/** The band between two heights in either order, kept inside the picture. */
export function bandBetween(a: number, b: number, axis: FrequencyAxis): Band {
  const low = clamp(Math.min(a, b), 0, 1 - THINNEST);
  const high = clamp(Math.max(a, b), low + THINNEST, 1);
  return { low_hz: rounded(low, axis), high_hz: rounded(high, axis) };
}

/** A box's band after one side, or the whole of it, has risen by `lift`. */
export function lifted(box: Box, grip: Side | "body", lift: number, axis: FrequencyAxis): Band {
  const { low_hz, high_hz } = bandOf(box) ?? axis;
  const [low, high] = heightsOf(box, axis);
  // A box that lies outside the picture has no height there, and comes back into it.
  if (high <= low) return bandBetween(low, high, axis);
  const least = Math.min(THINNEST, high - low);
  const band = { low_hz, high_hz };
  if (grip === "body") {
    const allowed = clamp(lift, -low, 1 - high);
    if (allowed) band.low_hz = rounded(low + allowed, axis);
    if (allowed) band.high_hz = rounded(high + allowed, axis);
  } else if (lift) {
    const [from, to] = grip === "low_hz" ? [0, high - least] : [low + least, 1];
    band[grip] = rounded(clamp((grip === "low_hz" ? low : high) + lift, from, to), axis);
  }
  return band.low_hz < band.high_hz ? band : { low_hz, high_hz };
}

/**
 * A box's band with one side at a typed frequency, or undefined if the picture has no room for
 * that. Put past the other side, it takes that one along.
 */
export function withSide(box: Box, side: Side, hertz: number, axis: FrequencyAxis) {
  const { low_hz, high_hz } = bandOf(box) ?? axis;
  const inside = (value: number) => clamp(value, axis.low_hz, axis.high_hz);
  if (inside(hertz) !== hertz) return;
  const band = { low_hz, high_hz, [side]: hertz };
  if (band.low_hz >= band.high_hz) {
    if (side === "low_hz") band.high_hz = inside(hertz + high_hz - low_hz);
    else band.low_hz = inside(hertz - high_hz + low_hz);
  }
  return band.low_hz < band.high_hz ? band : undefined;
}

/** Hertz typed as 4500, 4500 Hz, 4.5k or 4,5 kHz. NaN for anything else. */
export function parseHertz(typed: string): number {
  const [, digits = "", kilo] = /^(.*?)\s*(k)?(?:hz)?$/i.exec(plainDigits(typed)) ?? [];
  return Math.round(parseNumber(digits) * (kilo ? 1000 : 1) * 10) / 10;
}

/** Its times, and its band if it has one. */
export function formatBox(box: Box, text: Text): string {
  const band = bandOf(box);
  return band ? `${formatSpan(box)} · ${formatBand(band, text)}` : formatSpan(box);
}

export function formatBand({ low_hz, high_hz }: Band, text: Text): string {
  if (high_hz < 10_000) return text("hertz", { value: `${low_hz} – ${high_hz}` });
  const decimals = high_hz - low_hz < 1000 ? 3 : 1;
  const [low, high] = [low_hz, high_hz].map((hertz) => Number((hertz / 1000).toFixed(decimals)));
  return text("kilohertz", { value: `${low} – ${high}` });
}

/** The frequency at a height: in whole hertz, or in tenths where a hertz is a visible step. */
function rounded(height: number, axis: FrequencyAxis): number {
  const hertz = hertzAt(axis, height);
  const scale = hertzAt(axis, height + THINNEST) - hertz < 4 ? 10 : 1;
  return clamp(Math.round(hertz * scale) / scale, axis.low_hz, axis.high_hz);
}

// Between hertz and height in a spectrogram. analysis/earmark/audio/frequency_axis.py does the same.

export interface FrequencyAxis {
  low_hz: number;
  high_hz: number;
  scale: "mel" | "linear" | "log";
}

type Warp = (value: number) => number;

/** From hertz to a measure that rises evenly with height, and back. */
const WARPS: Record<FrequencyAxis["scale"], [Warp, Warp]> = {
  mel: [(hertz) => Math.log1p(hertz / 700), (mel) => 700 * Math.expm1(mel)],
  linear: [Number, Number],
  log: [Math.log, Math.exp],
};

/** 0 at the bottom edge and 1 at the top, and beyond those outside the range. */
export function shareOf({ low_hz, high_hz, scale }: FrequencyAxis, hertz: number): number {
  const [warp] = WARPS[scale];
  return (warp(hertz) - warp(low_hz)) / (warp(high_hz) - warp(low_hz));
}

export function hertzAt({ low_hz, high_hz, scale }: FrequencyAxis, share: number): number {
  const [warp, unwarp] = WARPS[scale];
  return unwarp(warp(low_hz) + share * (warp(high_hz) - warp(low_hz)));
}

import { plainDigits } from "./number";

/** In seconds. */
export interface Span {
  onset: number;
  offset: number;
}

/** Seconds as 0:03.25, or 1:02:03.25 from an hour on. */
export function formatTime(seconds: number, decimals = 2): string {
  const scale = 10 ** decimals;
  const units = Math.round(Math.max(0, seconds) * scale);
  const whole = Math.floor(units / scale);
  const pad = (value: number, width = 2) => String(value).padStart(width, "0");
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const clock = `${hours ? `${hours}:${pad(minutes)}` : minutes}:${pad(whole % 60)}`;
  return decimals ? `${clock}.${pad(units % scale, decimals)}` : clock;
}

/** A span as short as a bat's call is given to the millisecond. */
export function decimalsOf({ onset, offset }: Span): number {
  return toMillisecond(offset - onset) < 0.1 ? 3 : 2;
}

export function formatSpan(span: Span, decimals = decimalsOf(span)): string {
  return `${formatTime(span.onset, decimals)} – ${formatTime(span.offset, decimals)}`;
}

/** A span as the log names it. */
export function loggedSpan({ onset, offset }: Span): { start: number; end: number } {
  return { start: toMillisecond(onset), end: toMillisecond(offset) };
}

/** Seconds typed as 7.25 or 7,25, or as a clock shows them. NaN for anything else. */
export function parseTime(typed: string): number {
  const plain = plainDigits(typed).replace(",", ".");
  if (!/^(\d+\.?\d*|\.\d+|\d+(:[0-5]?\d){1,2}(\.\d*)?)$/.test(plain)) return Number.NaN;
  return plain.split(":").reduce((seconds, part) => 60 * seconds + Number(part), 0);
}

export function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high);
}

export function toMillisecond(seconds: number): number {
  return Math.round(seconds * 1000) / 1000;
}

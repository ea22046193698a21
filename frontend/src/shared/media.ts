// Small media files, fetched once and held in memory until they are released.
import { check, retrying } from "./http";

const LARGEST_PRELOAD_BYTES = 8_000_000;

const held = new Map<string, { blob: Promise<Blob>; controller: AbortController }>();

export function loadMedia(url: string): Promise<Blob> {
  return held.get(url)?.blob ?? download(url, Number.POSITIVE_INFINITY);
}

/** Fetch ahead of need. A long recording is left to be streamed. */
export function preloadMedia(url: string): void {
  if (!held.has(url)) download(url, LARGEST_PRELOAD_BYTES).catch(() => {});
}

export function releaseMedia(keep: (url: string) => boolean): void {
  for (const [url, { controller }] of held) {
    if (keep(url)) continue;
    controller.abort();
    held.delete(url);
  }
}

function download(url: string, largest: number): Promise<Blob> {
  const controller = new AbortController();
  const { signal } = controller;
  const attempt = async () => {
    const response = await fetch(url, { signal });
    await check(response);
    if (Number(response.headers.get("Content-Length")) > largest) controller.abort();
    return response.blob();
  };
  const blob = retrying(attempt, { signal });
  blob.catch(() => held.get(url)?.blob === blob && held.delete(url));
  held.set(url, { blob, controller });
  return blob;
}

// Small media files, fetched once and held in memory until they are released.
import { check, retrying } from "./http";

const LARGEST_PRELOAD_BYTES = 8_000_000;

const held = new Map<string, { blob: Promise<Blob>; controller: AbortController }>();
const needed = new Set<string>();

export function loadMedia(url: string): Promise<Blob> {
  needed.add(url);
  return held.get(url)?.blob ?? download(url);
}

/** Fetch ahead of need. A long recording is left to be streamed. */
export function preloadMedia(url: string): void {
  if (!held.has(url)) download(url).catch(() => {});
}

export function releaseMedia(keep: (url: string) => boolean): void {
  for (const [url, { controller }] of held) {
    if (keep(url)) continue;
    controller.abort();
    held.delete(url);
    needed.delete(url);
  }
}

function download(url: string): Promise<Blob> {
  const controller = new AbortController();
  const { signal } = controller;
  const attempt = async () => {
    const response = await fetch(url, { signal });
    await check(response);
    const large = Number(response.headers.get("Content-Length")) > LARGEST_PRELOAD_BYTES;
    if (large && !needed.has(url)) controller.abort();
    return response.blob();
  };
  const blob = retrying(attempt, { signal });
  blob.catch(() => held.get(url)?.blob === blob && held.delete(url));
  held.set(url, { blob, controller });
  return blob;
}

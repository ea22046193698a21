// Small media files, fetched once and held in memory until they are released.
import { check, retrying } from "../shared/http";

export interface Media {
  bytes: ArrayBuffer;
  type: string;
}

interface Download {
  done: Promise<Media>;
  media?: Media;
  needed: boolean;
  controller: AbortController;
}

const LARGEST_PRELOAD_BYTES = 8_000_000;

const downloads = new Map<string, Download>();

export function loadMedia(url: string): Promise<Media> {
  const download = downloads.get(url) ?? start(url);
  download.needed = true;
  return download.done;
}

/** The file if it is here already, so that work on it can begin before the page is laid out. */
export function mediaAtHand(url: string): Media | undefined {
  return downloads.get(url)?.media;
}

/** Fetch ahead of need. A long recording is left to be streamed. */
export function preloadMedia(url: string): void {
  if (!downloads.has(url)) start(url);
}

export function releaseMedia(keep: (url: string) => boolean): void {
  for (const [url, { controller }] of downloads) {
    if (keep(url)) continue;
    controller.abort();
    downloads.delete(url);
  }
}

function start(url: string): Download {
  const controller = new AbortController();
  const { signal } = controller;
  const attempt = async (): Promise<Media> => {
    const response = await fetch(url, { signal });
    await check(response);
    const large = Number(response.headers.get("Content-Length")) > LARGEST_PRELOAD_BYTES;
    if (large && !download.needed) controller.abort();
    const type = response.headers.get("Content-Type") ?? "";
    download.media = { bytes: await response.arrayBuffer(), type };
    return download.media;
  };
  const download: Download = { done: retrying(attempt, { signal }), needed: false, controller };
  download.done.catch(() => downloads.get(url) === download && downloads.delete(url));
  downloads.set(url, download);
  return download;
}

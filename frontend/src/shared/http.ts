/** The server understood the call and said no. Asking again would not help. */
export class Refusal<Body = unknown> extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    detail: string,
    readonly body: Body,
  ) {
    super(detail);
  }
}

export interface Retry {
  /** Ends the attempts; the promise then rejects. */
  signal?: AbortSignal;
  /** Called after each failure that will be tried again. */
  onRetry?(): void;
}

export interface CallOptions extends Retry {
  body?: unknown;
  token?: string;
  /** Let the request outlive the page. Browsers allow this for bodies of up to 64 KB. */
  keepalive?: boolean;
}

const LONGEST_WAIT_MS = 5000;
const TIMEOUT_MS = 30_000;

/** One attempt at a JSON call. Rejects with a Refusal, or with anything else if worth retrying. */
export function callOnce<T>(method: string, url: string, options: CallOptions = {}): Promise<T> {
  const attempt = new AbortController();
  const abort = () => attempt.abort();
  // After Back and Forward, Firefox never settles a keepalive fetch, even if it is aborted.
  const abortIfRestored = (event: PageTransitionEvent) => event.persisted && abort();
  const timer = setTimeout(abort, TIMEOUT_MS);
  options.signal?.addEventListener("abort", abort);
  globalThis.addEventListener?.("pageshow", abortIfRestored);
  return new Promise<T>((resolve, reject) => {
    attempt.signal.addEventListener("abort", () => reject(attempt.signal.reason));
    exchange<T>(method, url, { ...options, signal: attempt.signal }).then(resolve, reject);
  }).finally(() => {
    clearTimeout(timer);
    options.signal?.removeEventListener("abort", abort);
    globalThis.removeEventListener?.("pageshow", abortIfRestored);
  });
}

async function exchange<T>(method: string, url: string, options: CallOptions): Promise<T> {
  const { body, token, signal, keepalive } = options;
  const response = await fetch(url, {
    method,
    headers: {
      Accept: "application/json",
      ...(body !== undefined && { "Content-Type": "application/json" }),
      ...(token && { Authorization: `Bearer ${token}` }),
    },
    body: JSON.stringify(body),
    cache: "no-store",
    signal,
    keepalive,
  });
  await check(response);
  return (response.status === 204 ? null : await response.json()) as T;
}

/** A JSON call, repeated until the server answers or refuses. The call must be idempotent. */
export function call<T>(method: string, url: string, options: CallOptions = {}): Promise<T> {
  return retrying(() => callOnce<T>(method, url, options), options);
}

export async function check(response: Response): Promise<void> {
  const { ok, status, statusText } = response;
  if (ok) return;
  if (status >= 500 || status === 429 || status === 408) throw new Error(`HTTP ${status}`);
  const body = await response.json().catch(() => ({}));
  throw new Refusal(status, body.code ?? "", body.detail ?? `${status} ${statusText}`, body);
}

export async function retrying<T>(attempt: () => Promise<T>, options: Retry = {}): Promise<T> {
  for (let failures = 0; ; failures++) {
    options.signal?.throwIfAborted();
    try {
      return await attempt();
    } catch (error) {
      if (error instanceof Refusal || options.signal?.aborted) throw error;
      options.onRetry?.();
      // The jitter keeps a crowd from returning to a restarted server all at once.
      await pause(Math.min(250 * 2 ** failures, LONGEST_WAIT_MS) * (0.5 + Math.random() / 2));
    }
  }
}

/** Wait, but no longer than until the line is back. */
function pause(milliseconds: number): Promise<void> {
  return new Promise((resolve) => {
    const wake = () => {
      clearTimeout(timer);
      globalThis.removeEventListener?.("online", wake);
      resolve();
    };
    const timer = setTimeout(wake, milliseconds);
    globalThis.addEventListener?.("online", wake);
  });
}

/** 32 random hexadecimal digits. `crypto.randomUUID` would need HTTPS, which a lab may not have. */
export function randomId(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

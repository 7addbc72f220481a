/** Fetches a model. No error holds a URL's query, which may be a credential. */

import { InputError, ModelError, quote } from "../../base/mod.ts";
import { describeSystemError } from "./file_system.ts";

/** The cancellation options of a download. */
export interface DownloadOptions {
  /** Cancels the download, which then rejects with the signal's reason. */
  readonly signal?: AbortSignal;
  /** Milliseconds without any data from the server after which the download fails; 30,000 by default. */
  readonly timeout?: number;
}

const DEFAULT_TIMEOUT = 30_000;
/** `setTimeout` fires at once for a longer delay. */
const MAX_TIMEOUT = 2 ** 31 - 1;

const LOGIN_ADVICE = "; download the file with your login, and pass its path";
const ADVICE: Readonly<Record<number, string>> = {
  401: LOGIN_ADVICE,
  403: LOGIN_ADVICE,
  404: "; check the address",
};

/** `text` without the login, query and fragment of any URL in it. */
const redactUrls = (text: string): string =>
  text.replace(/(?<=:\/\/)[^\s/]*@/g, "").replace(/[?#]\S*[^\s)'":]/g, "");

/** The name in messages of the model at `url`. */
export const getUrlLabel = ({ protocol, host, pathname }: URL): string =>
  quote(host ? `${protocol}//${host}${pathname}` : protocol);

/** The command-line argument `text`, without its login and query if it is an HTTP URL. */
export const redactSource = (text: string): string =>
  /^https?:\/\//i.test(text) ? redactUrls(text.replace(/[?#].*/s, "")) : text;

/** Throws an `InputError` for an option of the wrong type. */
export function checkDownloadOptions({ signal, timeout }: DownloadOptions): void {
  if (timeout !== undefined && !(typeof timeout === "number" && timeout > 0)) {
    throw new InputError(`expected milliseconds above 0, got ${timeout}`, {
      context: 'Cannot use the option "timeout"',
    });
  }
  if (signal !== undefined && !(signal instanceof AbortSignal)) {
    throw new InputError(`expected an AbortSignal, got ${typeof signal}`, {
      context: 'Cannot use the option "signal"',
    });
  }
}

async function fetchBytes(url: URL, signal: AbortSignal, onData: () => void): Promise<Uint8Array> {
  if (url.username || url.password) throw new Error(`its address holds a login${LOGIN_ADVICE}`);
  const response = await fetch(url, { signal });
  if (!response.ok) {
    await response.body?.cancel();
    const status = `${response.status} ${response.statusText}`.trim();
    const detail = `the server answers ${status}${ADVICE[response.status] ?? ""}`;
    throw new ModelError(detail, { fields: { status: response.status } });
  }
  onData();
  const monitor = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller): void {
      onData();
      controller.enqueue(chunk);
    },
  });
  return new Uint8Array(await new Response(response.body?.pipeThrough(monitor)).arrayBuffer());
}

/** The bytes at `url`. The timeout restarts with each chunk, so a large file may take any time. */
export async function download(
  url: URL,
  { signal, timeout = DEFAULT_TIMEOUT }: DownloadOptions,
): Promise<Uint8Array> {
  const stalled = new AbortController();
  let timer: ReturnType<typeof setTimeout> | undefined;
  const restartTimer = (): void => {
    clearTimeout(timer);
    timer = setTimeout(() => stalled.abort(), Math.min(timeout, MAX_TIMEOUT));
  };
  try {
    restartTimer();
    return await fetchBytes(url, AbortSignal.any([stalled.signal, ...signal ? [signal] : []]), restartTimer);
  } catch (error) {
    signal?.throwIfAborted();
    const cause = stalled.signal.aborted
      ? `timed out after ${timeout / 1000} s without data`
      : redactUrls(describeSystemError(error, "-N"));
    // The original error is not attached as `cause`: runtimes print it, with the whole URL.
    const fields = error instanceof ModelError ? error.fields : {};
    throw new ModelError(cause, {
      code: "download-failed",
      context: `Cannot fetch ${getUrlLabel(url)}`,
      fields,
    });
  } finally {
    clearTimeout(timer);
  }
}

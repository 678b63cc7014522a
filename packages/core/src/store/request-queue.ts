import { StoreError } from "../errors.ts";

/** How many requests a store is given at once. */
const WIDTH = 128;

interface Waiter {
  readonly send: () => void;
  readonly reject: (error: unknown) => void;
}

/**
 * Sends requests in turn, and times each from when it is sent. So a burst that a store is working
 * through is no silence, while one real silence fails all that wait behind it.
 */
export function requestQueue(timeoutMs: number): <T>(start: () => Promise<T>) => Promise<T> {
  const waiting = new Set<Waiter>();
  let running = 0;

  function sendNext(): void {
    for (const waiter of waiting) {
      if (running >= WIDTH) return;
      waiting.delete(waiter);
      waiter.send();
    }
  }

  function timed<T>(start: () => Promise<T>): Promise<T> {
    running++;
    let timer: ReturnType<typeof setTimeout>;
    const silence = new Promise<never>((_, reject) => {
      timer = setTimeout(() => {
        const message = `The store did not answer within ${timeoutMs} ms.`;
        const error = new StoreError("store-timeout", message);
        for (const waiter of [{ reject }, ...waiting]) waiter.reject(error);
        waiting.clear();
      }, timeoutMs);
    });
    return Promise.race([start(), silence]).finally(() => {
      clearTimeout(timer);
      running--;
      sendNext();
    });
  }

  return (start) =>
    new Promise((resolve, reject) => {
      waiting.add({ send: () => resolve(timed(start)), reject });
      sendNext();
    });
}

// Whether the daemon can be reached. It fires "down", "up" and "signed-out".

const RETRY_MS = 1000;

/** Resolves after that long, or as soon as the signal is aborted. */
export function sleep(ms, signal) {
  return new Promise((resolve) => {
    const timer = setTimeout(wake, ms);
    signal?.addEventListener("abort", wake);
    function wake() {
      clearTimeout(timer);
      signal?.removeEventListener("abort", wake);
      resolve();
    }
  });
}

class Connection extends EventTarget {
  #outage = null;

  /** Says that a request did not get through. */
  lost() {
    this.#outage ??= this.#watch();
  }

  /** Resolves once the daemon answers again, or at once if it is not known to be down. */
  async restored() {
    await this.#outage;
  }

  async #watch() {
    this.dispatchEvent(new Event("down"));
    do await sleep(RETRY_MS);
    while (!(await fetch("/health", { signal: AbortSignal.timeout(5000) }).catch(() => null))?.ok);
    this.#outage = null;
    this.dispatchEvent(new Event("up"));
  }
}

export const connection = new Connection();

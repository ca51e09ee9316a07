const MAX_TRIES = 3;
const FIRST_DELAY_MS = 100;

function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

export function delayBefore(attempt: number): number {
  return FIRST_DELAY_MS * 2 ** attempt;
}

export async function retry<T>(work: () => Promise<T>): Promise<T> {
  let lastError: unknown;
  for (let attempt = 0; attempt < MAX_TRIES; attempt += 1) {
    try {
      return await work();
    } catch (error) {
      lastError = error;
      await sleep(delayBefore(attempt));
    }
  }
  throw lastError;
}

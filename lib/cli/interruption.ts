const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** While `work` runs, Ctrl+C cancels it in good order: a check is ended and its change rolled back. A second one kills. */
export async function cancellingOnSignal<T>(cancel: () => void, work: () => Promise<T>): Promise<T> {
  for (const signal of SIGNALS) process.once(signal, cancel);
  try {
    return await work();
  } finally {
    for (const signal of SIGNALS) process.off(signal, cancel);
  }
}

/** One measured figure: our time over that of a peer or a floor, both taken in this run. */
export interface Ratio {
  /** "The work / what it is set against". */
  name: string;
  ratio: number;
  /** The ratio must not be above this. */
  target: number;
  /** The two times behind it, or whatever else helps to read it. */
  detail: string;
}

/** What followed the names on the command line: `--traces=5` is "5". `scratch` is an empty folder for this part. */
export type BenchOptions = Record<string, string | boolean | undefined> & { scratch: string };

export interface Timing {
  rounds?: number;
  /** Calls in each round, for work that is too quick to time alone. */
  calls?: number;
}

/**
 * The median time of one call of each side, in milliseconds. The sides take turns within every round, so that
 * other load on the machine falls on all of them alike. One more round comes first, to warm up.
 */
export async function timeSides<Side extends string>(
  sides: Record<Side, () => unknown>,
  { rounds = 15, calls = 1 }: Timing = {},
): Promise<Record<Side, number>> {
  const runs = Object.entries<() => unknown>(sides).map(([side, work]) => ({ side, work, times: [] as number[] }));
  for (let round = 0; round <= rounds; round += 1) {
    for (const { work, times } of runs) {
      const start = performance.now();
      for (let call = 0; call < calls; call += 1) {
        const result = work();
        if (result instanceof Promise) await result;
      }
      if (round > 0) times.push((performance.now() - start) / calls);
    }
  }
  return Object.fromEntries(runs.map(({ side, times }) => [side, median(times)])) as Record<Side, number>;
}

/** The ratio of two times in milliseconds, beside its target. */
export function ratioOf(name: string, oursMs: number, baseMs: number, target: number): Ratio {
  return { name, ratio: oursMs / baseMs, target, detail: `${formatMs(oursMs)} against ${formatMs(baseMs)}` };
}

export async function timeOf(work: () => unknown): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

function formatMs(ms: number): string {
  return ms >= 1000 ? `${(ms / 1000).toFixed(2)} s` : `${Number(ms.toPrecision(3))} ms`;
}

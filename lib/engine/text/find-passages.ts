import type { LineTable } from "../patch/line-table";

/** The indexes of the lines at which a passage starts for the last time, and the time before; below 0 for never. */
export interface LastPlaces {
  last: number;
  previous: number;
}

/**
 * Looks for all passages in one pass over the lines, so it takes linear time however many and repetitive they are. It is
 * Aho and Corasick's automaton, with whole lines as its letters. State 0 is the start.
 */
export function findLastPlaces(lines: LineTable, passages: string[][]): LastPlaces[] {
  const edges = new Map<string, Map<number, number>>();
  /** For each state, that of its longest suffix, which always has a lower number. */
  const fallbacks = [0];
  const advance = (from: number, line: string): number => {
    const targets = edges.get(line);
    if (!targets) return 0;
    let state = from;
    while (state > 0 && !targets.has(state)) state = fallbacks[state] ?? 0;
    return targets.get(state) ?? 0;
  };

  // All passages are read a line at a time, so the suffixes of a new state are there before it.
  const readers = passages.map((passage) => ({ passage, state: 0 }));
  for (let depth = 0, active = readers; active.length > 0; depth += 1) {
    active = active.filter(({ passage }) => depth < passage.length);
    for (const reader of active) {
      const line = reader.passage[depth] ?? "";
      const targets = edges.get(line) ?? new Map<number, number>();
      edges.set(line, targets);
      if (!targets.has(reader.state)) {
        fallbacks.push(depth === 0 ? 0 : advance(fallbacks[reader.state] ?? 0, line));
        targets.set(reader.state, fallbacks.length - 1);
      }
      reader.state = targets.get(reader.state) ?? 0;
    }
  }

  const lastEnds = new Int32Array(fallbacks.length).fill(-1);
  const previousEnds = lastEnds.slice();
  const noteEnd = (state: number, end = -1): void => {
    const last = lastEnds[state] ?? -1;
    lastEnds[state] = Math.max(last, end);
    previousEnds[state] = Math.max(previousEnds[state] ?? -1, Math.min(last, end));
  };

  let current = 0;
  lines.forEach((line, at) => {
    current = advance(current, line);
    noteEnd(current, at + 1);
  });
  // Wherever a run of lines ends, so do its suffixes.
  for (let state = fallbacks.length - 1; state > 0; state -= 1) {
    noteEnd(fallbacks[state] ?? 0, lastEnds[state]);
    noteEnd(fallbacks[state] ?? 0, previousEnds[state]);
  }
  return readers.map(({ passage, state }) => ({
    last: (lastEnds[state] ?? -1) - passage.length,
    previous: (previousEnds[state] ?? -1) - passage.length,
  }));
}

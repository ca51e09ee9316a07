/** The indexes of the lines at which a passage starts for the last time, and the time before; below 0 for never. */
export interface LastPlaces {
  last: number;
  previous: number;
}

interface Lines {
  forEach(visit: (line: string, index: number) => void): void;
}

/** Aho and Corasick's automaton, with whole lines as its letters. State 0 is the start. */
interface Automaton {
  /** For each passage, the state that reading it leads to. */
  goals: number[];
  /** For each state, that of its longest suffix, which always has a lower number. */
  fallbacks: number[];
  advance(state: number, line: string): number;
}

/** Looks for all passages in one pass over the lines, so it takes linear time however many and repetitive they are. */
export function findLastPlaces(lines: Lines, passages: string[][]): LastPlaces[] {
  const { goals, fallbacks, advance } = automatonOf(passages);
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
  return passages.map(({ length }, index) => {
    const goal = goals[index] ?? 0;
    return { last: (lastEnds[goal] ?? -1) - length, previous: (previousEnds[goal] ?? -1) - length };
  });
}

function automatonOf(passages: string[][]): Automaton {
  const edges = new Map<string, Map<number, number>>();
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
  return { goals: readers.map(({ state }) => state), fallbacks, advance };
}

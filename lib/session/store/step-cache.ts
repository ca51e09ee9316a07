// Each move and each view takes all of a session's steps, of which only the latest changes. So a step is read again
// only when its file has changed. Its callers share one object, and must not change it.
import type { Result } from "../../protocol/result";
import { stampOf, statsAt } from "../../workspace/read/stamp";
import type { Step } from "./session";
import { longTextsOf } from "./step-texts";

const MAX_CACHED_CHARS = 128_000_000;
/** Parsed JSON takes several times the room of its file. */
const CHARS_PER_STORED_BYTE = 8;
const KEY = Symbol.for("papayu.steps");

interface Cached {
  step: Step;
  stamp: number;
  chars: number;
}

// Next gives pages, actions and routes each their own copy of a module.
const shared: typeof globalThis & { [KEY]?: { byFile: Map<string, Cached>; chars: number } } = globalThis;
shared[KEY] ??= { byFile: new Map(), chars: 0 };
const cache = shared[KEY];

/** The step in a file. `read` is called unless that file was read before, and is as it was then. */
export function cachedStep(file: string, read: () => Result<Step | null>): Result<Step | null> {
  // Taken first, so that a change made during the reading is found next time.
  const stats = statsAt(file);
  const known = cache.byFile.get(file);
  forgetStep(file);
  if (stats && known?.stamp === stampOf(stats)) {
    remember(file, known);
    return { ok: true, value: known.step };
  }
  const fresh = read();
  if (stats && fresh.ok && fresh.value) {
    const textChars = longTextsOf(fresh.value).reduce((sum, text) => sum + text.length, 0);
    remember(file, { step: fresh.value, stamp: stampOf(stats), chars: textChars + stats.size * CHARS_PER_STORED_BYTE });
  }
  return fresh;
}

export function forgetStep(file: string): void {
  cache.chars -= cache.byFile.get(file)?.chars ?? 0;
  cache.byFile.delete(file);
}

/** A map keeps its order, so the step that was used longest ago goes first. */
function remember(file: string, cached: Cached): void {
  cache.byFile.set(file, cached);
  cache.chars += cached.chars;
  for (const oldest of cache.byFile.keys()) {
    if (cache.chars <= MAX_CACHED_CHARS) return;
    forgetStep(oldest);
  }
}

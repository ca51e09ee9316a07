import { useEffect, useEffectEvent, useRef, useState } from "react";
import { NO_ANSWER } from "@/app/components/ui/use-request";
import type { CatalogueEntry } from "@/lib/goldens/catalogue";
import type { Problem } from "@/lib/protocol/result";
import { runGoldens } from "./actions";

const MAX_BATCH = 250;

export interface GoldenRuns {
  /** The listed goldens, each with the latest result that this page knows of. */
  entries: CatalogueEntry[];
  progress: { done: number; total: number } | null;
  problem: Problem | null;
  run: (paths: string[]) => void;
}

/** Runs goldens in batches. Those that have no result yet are run unasked, since that changes nothing. */
export function useGoldenRuns(listed: CatalogueEntry[]): GoldenRuns {
  const [fresh, setFresh] = useState<ReadonlyMap<string, CatalogueEntry>>(new Map());
  const [progress, setProgress] = useState<GoldenRuns["progress"]>(null);
  const [problem, setProblem] = useState<Problem | null>(null);
  // A later run, or leaving the page, ends the one before.
  const latest = useRef(0);

  async function run(paths: string[]): Promise<void> {
    const own = ++latest.current;
    setProblem(null);
    for (let done = 0; done < paths.length; ) {
      setProgress({ done, total: paths.length });
      const batch = await runGoldens(paths.slice(done, done + MAX_BATCH)).catch(() => NO_ANSWER);
      if (own !== latest.current) return;
      if (!batch.ok) {
        setProblem(batch);
        break;
      }
      setFresh((known) => new Map([...known, ...batch.value.map((entry) => [entry.path, entry] as const)]));
      done += batch.value.length;
    }
    setProgress(null);
  }

  const runUntested = useEffectEvent((entries: CatalogueEntry[]): void => {
    setFresh(new Map());
    run(entries.filter(({ last_result }) => !last_result).map(({ path }) => path));
  });
  useEffect(() => {
    runUntested(listed);
    return () => {
      latest.current += 1;
    };
  }, [listed]);

  return { entries: listed.map((entry) => fresh.get(entry.path) ?? entry), progress, problem, run };
}

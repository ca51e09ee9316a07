import { readInputLog } from "../traces/read-input-log";
import { readTrace } from "../traces/read-trace";
import type { Trace } from "../traces/trace-format";
import type { Workspace } from "../workspace/workspace";
import { type CatalogueEntry, catalogueEntry, digestOf, listGoldens } from "./catalogue";
import { ownGolden } from "./golden-files";
import { goldenText, parseGolden } from "./golden-format";
import { testAndRemember } from "./replay/test-golden";
import { staticDocument } from "./save/golden-document";

/** The golden that stands for a run, and how it does today. */
export interface GoldenMark {
  path: string;
  kind: "replay" | "static";
  /** Null if it passes. */
  failure: string | null;
}

/** By trace id, for the runs that have a golden. A trace may have been pruned: `digestOfRun` then speaks for it. */
export function goldensOfTraces(
  workspace: Workspace,
  traceIds: string[],
  digestOfRun: (id: string) => string | null = () => null,
): Record<string, GoldenMark> {
  const goldens = listGoldens(workspace);
  if (goldens.length === 0) return {};
  const hasStatic = goldens.some(({ pins }) => pins?.kind === "static");
  const withDigest = (wanted: string | null): CatalogueEntry | undefined =>
    wanted === null ? undefined : goldens.find(({ digest }) => digest === wanted);
  const pairs = traceIds.flatMap((id) => {
    const stored = readTrace(workspace, id);
    const trace = stored.ok ? stored.value.trace : null;
    const golden =
      withDigest(trace ? trace.input_digest : digestOfRun(id)) ??
      withDigest(trace && hasStatic ? staticDigestOf(workspace, trace) : null);
    return golden ? [[id, markOf(workspace, golden)]] : [];
  });
  return Object.fromEntries(pairs);
}

/** The digest of the static fixture that saving this trace would write; null if it would write none. */
function staticDigestOf(workspace: Workspace, trace: Trace): string | null {
  const document = readInputLog(workspace, trace).ok ? null : staticDocument(trace);
  const golden = document?.ok ? parseGolden(Buffer.from(goldenText(document.value))) : null;
  return golden?.ok ? digestOf(golden.value) : null;
}

function markOf(workspace: Workspace, { path, pins, last_result }: CatalogueEntry): GoldenMark {
  const file = ownGolden(workspace, path);
  if (!last_result) testAndRemember(workspace, file);
  return { path, kind: pins?.kind ?? "replay", failure: catalogueEntry(workspace, file).last_result?.reason ?? null };
}

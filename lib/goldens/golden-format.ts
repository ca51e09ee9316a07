import * as z from "zod";
import type { ProtocolVersion } from "../protocol/reply";
import type { InputLog } from "../run/input-log-schema";
import { byPath } from "../run/run-state-schema";
import { formatAfter, type Upgrade } from "../system/upgrades";

export const GOLDEN_UPGRADES = [] as const satisfies Upgrade[];
export const GOLDEN_FORMAT = formatAfter(GOLDEN_UPGRADES);
export const GOLDENS_FOLDER = "docs/golden_traces";
export const MAX_GOLDEN_BYTES = 32 * 1024 * 1024;

/** Null where no file is. */
const hashes = byPath(z.string().nullable());

/** Codes and hashes are plain strings here, so that a wrong one is shown against the right one. */
export const expectationSchema = z.object({
  outcome: z.string(),
  error_code: z.string().nullable(),
  error_codes: z.array(z.string()),
  causes: z.array(z.string()),
  recovered_by: z.string().nullable(),
  protocol_attempts: z.array(z.string()),
  repair_injected_sha256: z.boolean(),
  /** Each path that the run's actions target, as the run left it. */
  files: hashes,
  /** What the last preview would have made of its paths, where it was not applied. */
  previewed: hashes.optional(),
});

export type Expectation = z.infer<typeof expectationSchema>;
export type Hashes = Expectation["files"];

/** What papa-yu's four keys say, in goldens of either kind. */
export interface Fixture {
  protocol: ProtocolVersion;
  mode: string | null;
  model: string | null;
  /** The replies came from a sample's script, not from a model. */
  scripted: boolean;
  reply: unknown;
  validation_outcome: "ok" | "err";
  /** In papa-yu's own fixtures this may be a sentence, with or without a code in it. */
  error_code: string | null;
  /** The change that the run made or previewed, as a unified diff. It is there to be read, and is never compared. */
  diff: string;
}

export interface Golden extends Fixture {
  /** Null in a static fixture. */
  replay: { log: InputLog; expect: Expectation } | null;
  /** The file's JSON, for rewriting it with all else kept. */
  document: Record<string, unknown>;
}

/** A golden's text as it is saved. */
export function goldenText(document: object): string {
  return `${JSON.stringify(document, null, 2)}\n`;
}

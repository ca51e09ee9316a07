import type { ProtocolVersion } from "../protocol/reply";
import type { Result } from "../protocol/result";
import type { RunEvent } from "../run/run-state";
import { type DrivenRun, type Driver, driveRun } from "./drive-run";
import type { Host } from "./host";
import { newRun } from "./new-run";

export interface ReadyReplyOptions {
  /** What the trace says wrote it, such as `apply` or `mcp`. */
  source: string;
  goal?: string;
  model?: string;
  sessionId?: string;
  protocol?: ProtocolVersion;
  localRepair?: boolean;
  force?: boolean;
  /** Refuses every kind of damage. Otherwise only broken syntax is refused, and the rest is warned of. */
  strict?: boolean;
  anchorOptional?: boolean;
  /** What led up to the reply, for its trace. */
  earlierEvents?: RunEvent[];
}

/**
 * Runs a reply that was written elsewhere, with no model to ask again. It stops at the preview unless the driver
 * accepts it; `driveRun(host, run, {type: "accept"})` goes on from there. A reply that could not be read is traced too.
 */
export function runReadyReply(
  host: Host,
  reply: Result<string>,
  options: ReadyReplyOptions,
  driver: Driver = {},
): Promise<DrivenRun> {
  const run = newRun(
    host.settings,
    {
      goal: options.goal ?? "",
      opening: "reply",
      model_repair: false,
      local_repair: options.localRepair ?? false,
      force: options.force ?? false,
      anchor_optional: options.anchorOptional ?? false,
      research: false,
      on_damage: options.strict ? "refuse" : "refuse_syntax",
      ...(options.protocol && { protocol: options.protocol }),
    },
    { source: options.source, model: options.model ?? null, session_id: options.sessionId ?? null },
  );
  run.state.events.push(...(options.earlierEvents ?? []));
  if (reply.ok) return driveRun(host, run, { type: "reply", text: reply.value }, driver);
  return driveRun(host, run, { type: "no_reply", code: reply.code, message: reply.message }, driver);
}

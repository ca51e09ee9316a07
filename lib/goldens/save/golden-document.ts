// What is written into a golden. It holds no time, id, absolute path or key, so one run always gives the same bytes.
import { linesOf } from "../../engine/text/lines";
import { type Result, refuse, succeed } from "../../protocol/result";
import type { InputLog } from "../../run/input-log-schema";
import { type JsonObject, objectIn } from "../../traces/loose-json";
import type { Trace } from "../../traces/trace-format";
import { expectationOfRun, expectationOfTrace } from "../expectation";
import { GOLDEN_FORMAT, type Golden } from "../golden-format";
import { packLog } from "../packed-log";
import { playLog } from "../replay/play-log";
import { diffOf } from "../replay/verdict";

/** A run may fail for these although its last reply was valid. */
const NOT_CAUSED_BY_THE_REPLY = /^ERR_(LLM_|IO$|BUSY$|CHECK_FAILED$)/;

/** A golden that replays. It pins what the trace says happened, not what today's engine would do. */
export function replayDocument(trace: Trace, log: InputLog): JsonObject {
  const fixture = fixtureOf(trace, log.start.protocol);
  const diff = trace.files.map((file) => file.diff ?? "").join("");
  return {
    format: GOLDEN_FORMAT,
    ...fixture,
    result: { ...fixture.result, diff: linesOf(diff) },
    replay: { expect: expectationOfTrace(trace, log), ...packLog(log) },
  };
}

/** papa-yu's own format, for a trace that can't be replayed. */
export function staticDocument(trace: Trace): Result<JsonObject> {
  if ((trace.validated_json ?? null) === null) {
    const why = trace.config_snapshot.trace_raw === false ? ", since it was recorded with PAPAYU_TRACE_RAW=0" : "";
    return refuse("ERR_NOT_FOUND", `This trace holds no reply and no file${why}. A golden of it would test nothing.`);
  }
  // papa-yu's first protocol had no number.
  return succeed(fixtureOf(trace, trace.schema_version ?? trace.protocol_default ?? 1));
}

/** The golden with today's result in place of its old one, less any inputs that the run no longer takes. */
export function acceptedDocument({ replay, document }: Golden): Result<JsonObject> {
  if (!replay) return refuse("ERR_BAD_INPUT", "A static fixture has no result to accept. Correct it by hand.");
  const { run, unused, missing } = playLog(replay.log);
  if (missing !== null) {
    return refuse("ERR_BAD_INPUT", `The run needs ${missing}, which the golden lacks. Save a new one from a new run.`);
  }
  const expect = expectationOfRun(run);
  const inputs = replay.log.inputs.slice(0, replay.log.inputs.length - unused.length);
  const verdict = verdictOf(expect.outcome, expect.error_code);
  return succeed({
    ...document,
    result: { ...objectIn(document.result), validated_json: run.reply, ...verdict, diff: linesOf(diffOf(run)) },
    replay: { ...objectIn(document.replay), expect, ...packLog({ ...replay.log, inputs }) },
  });
}

function fixtureOf(trace: Trace, protocol: number): Record<"protocol" | "request" | "context" | "result", JsonObject> {
  const { mode, model, scripted, context_stats, cache_stats, validated_json, outcome } = trace;
  return {
    protocol: { schema_version: protocol },
    request: { mode, model, ...(scripted && { scripted }) },
    context: { ...(context_stats && { context_stats }), ...(cache_stats && { cache_stats }) },
    result: { validated_json, ...verdictOf(outcome, trace.error_code ?? trace.error_message) },
  };
}

function verdictOf(outcome: string, error_code: string | null): JsonObject {
  const isRefused = outcome === "failed" && !NOT_CAUSED_BY_THE_REPLY.test(error_code ?? "");
  return { validation_outcome: isRefused ? "err" : "ok", error_code };
}

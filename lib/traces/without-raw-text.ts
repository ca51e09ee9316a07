import { explainCode } from "../protocol/error-codes";
import type { Trace } from "./trace-format";
import { briefFailure } from "./trace-of-run";

const meaningOf = (code: string): string => explainCode(code)?.meaning ?? "";

/** For PAPAYU_TRACE_RAW=0: the same trace with no text of a file, a prompt or a reply. Diagnoses quote them too. */
export function withoutRawText(trace: Trace): Trace {
  return {
    ...trace,
    goal: "",
    summary: "",
    error_message: trace.error_code && meaningOf(trace.error_code),
    validated_json: null,
    attempts: trace.attempts.map((attempt) => ({
      ...attempt,
      failures: attempt.failures.map((failure) => ({ ...briefFailure(failure), message: meaningOf(failure.code) })),
    })),
    files: trace.files.map((file) => ({ ...file, diff: null, notes: [], warnings: [] })),
    ...(trace.check && { check: { ...trace.check, output: "" } }),
    ...(trace.research && { research: { ...trace.research, query: "", answer_md: null } }),
  };
}

import type { ErrorCode } from "./error-codes";

/** An expected failure: a code that can be counted, and a sentence for a person. */
export interface Problem {
  code: ErrorCode;
  message: string;
}

export type Refusal = { ok: false } & Problem;

/** Expected failures are values; exceptions are for bugs. */
export type Result<T> = { ok: true; value: T } | Refusal;

export function succeed<T>(value: T): { ok: true; value: T } {
  return { ok: true, value };
}

export function refuse(code: ErrorCode, message: string): Refusal {
  return { ok: false, code, message };
}

/** The values of all the results, or the first refusal among them. */
export function allOf<T>(results: Result<T>[]): Result<T[]> {
  return (
    results.find((result) => !result.ok) ?? succeed(results.flatMap((result) => (result.ok ? [result.value] : [])))
  );
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

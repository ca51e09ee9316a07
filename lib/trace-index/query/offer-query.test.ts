import { expect, test } from "vitest";
import { syncIndex } from "../indexer/sync-index";
import { filterOf, tracedWorkspace } from "../testing/scratch-index";
import { variedTrace } from "../testing/varied-traces";
import { offerQuery } from "./offer-query";

test("a query that finds nothing is answered with the one that was meant", async () => {
  const { ws, put, total } = tracedWorkspace(0);
  const base = { ...variedTrace(0, { failing: 0 }), goal: "Raise the cap", created_at: "2020-01-01T00:00:00Z" };
  const failure = {
    code: "ERR_EDIT_AMBIGUOUS",
    cause: "repeated",
    message: "",
    path: "src/Retry.ts",
    action_index: 0,
    edit_index: 0,
  };
  put({ ...base, trace_id: "other", model: "gpt-4o-mini", outcome: "applied" });
  put({
    ...base,
    trace_id: "0b6e1c52-7a41",
    model: "gpt-4o",
    outcome: "rolled_back",
    labels: { env: "staging" },
    protocol_attempts: ["v3", "v2"],
    repair_injected_sha256: true,
    attempts: [{ ...base.attempts[0], failures: [failure] }],
  });
  const meant = {
    AMBIGUOUS: "code:ERR_EDIT_AMBIGUOUS",
    "code:ambiguous": "code:ERR_EDIT_AMBIGUOUS",
    "gpt-4o": "model:gpt-4o",
    "model:gpt": "model:gpt-4o,gpt-4o-mini",
    repeated: "cause:repeated",
    "code:repeated": "cause:repeated",
    "rolled-back": "outcome:rolled_back",
    "repair_injected_sha256=true": "repair_injected_sha256:true",
    repair_injected_sha256: "repair_injected_sha256:true",
    "protocol_attempts:2": "protocol_attempts:v2",
    "protocol_attempts=2": "protocol_attempts:v2",
    "path:retry.ts": "path:src/Retry.ts",
    "path:./src/retry.ts": "path:src/Retry.ts",
    "path:src/ret": "path:src/ret*",
    "env=staging": "label:env=staging",
    "label:staging": "label:env=staging",
    "0b6e1c52": "id:0b6e1c52*",
    "cap AMBIGUOUS gpt-4o since:7d": "cap code:ERR_EDIT_AMBIGUOUS model:gpt-4o",
  };
  for (const [typed, query] of Object.entries(meant)) {
    expect(await total(typed), typed).toBe(0);
    expect(await offerQuery(ws, filterOf(typed)), typed).toEqual({
      query,
      count: await total(query),
      change: "reading",
    });
  }
  expect(await offerQuery(ws, filterOf("cap since:7d"))).toEqual({ query: "cap", count: 2, change: "period" });
  expect(await offerQuery(ws, filterOf("cause:repeated outcome:applied"))).toMatchObject({
    query: "cause:repeated",
    change: "term",
  });
  expect(await offerQuery(ws, filterOf("zebra since:7d"))).toBeNull();

  // Only one of the two traces with the code quotes it, and so is found by the word.
  put({ ...base, trace_id: "quotes", error_codes: [failure.code], error_message: `${failure.code}: edit it` });
  await syncIndex(ws);
  for (const typed of ["AMBIGUOUS", "ambiguous"]) {
    expect(await offerQuery(ws, filterOf(typed), await total(typed))).toMatchObject({
      query: meant.AMBIGUOUS,
      count: 2,
    });
  }
  expect(await offerQuery(ws, filterOf("edit"), await total("edit"))).toBeNull();
});

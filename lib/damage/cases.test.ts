// Replies with their right results, through the engine and the parsers together.
import { expect, test } from "vitest";
import cases from "../engine/fixtures/parsers.json";
import { filesAfter, snapshotsOf, V3 } from "../engine/testing/in-memory";
import { parseReply, planChanges } from "../index-node";

test.each(cases)("$id: $why", ({ files, reply, flags = [], expect: wanted }) => {
  const { actions } = parseReply(JSON.stringify(reply), 3).value;
  const snapshots = snapshotsOf(actions, files);
  const options = { ...V3, force: flags.includes("--force"), strict: flags.includes("--strict") };
  const { changes = [], failures = [] } = planChanges(actions, snapshots, options);
  expect(failures[0]?.code ?? null).toBe(wanted.code);
  if (wanted.cause) expect(failures[0].cause).toBe(wanted.cause);
  expect(filesAfter({ changes, snapshots })).toEqual(wanted.files ?? {});
});

import { expect, test } from "vitest";
import { parseForeignEdit } from "../agents/json-lines/foreign-edit";
import { recordForeignEdit } from "../agents/json-lines/record-edit";
import { scratchHost } from "../session/testing/scratch";
import { unwrap } from "../workspace/testing/scratch";
import { createOriginFinder } from "./session-history";
import { pruneSessionLists, tracesNotedIn } from "./session-list";

const OLD = "rate = lookup(region)\n";
const NEW = "rate = 0.2\n";

test.each([
  ["one import", true],
  ["a process for each edit", false],
])("in %s, a miss is explained by its own session alone", (_, isOneImport) => {
  const { workspace, settings } = scratchHost();
  const finder = isOneImport ? createOriginFinder(workspace) : undefined;
  const originOf = (id: string, session: string, file: string, before: string) => {
    const edit = unwrap(parseForeignEdit({ path: "a.py", file, before, after: "0.2", session }));
    const trace = unwrap(recordForeignEdit(workspace, settings, edit, { id, source: "import" }, finder));
    const failure = trace.attempts[0]?.failures[0];
    return failure?.origin && `${failure.origin} ${failure.origin_trace_id}`;
  };
  expect([
    originOf("hit", "s", OLD, "lookup(region)"),
    originOf("late", "s", NEW, "lookup(region)"),
    originOf("invented", "s", NEW, "made_up()"),
    originOf("again", "s", NEW, "made_up()"),
    originOf("stranger", "t", NEW, "lookup(region)"),
  ]).toEqual([undefined, "old_version hit", undefined, "repeat invented", undefined]);

  pruneSessionLists(workspace, Date.now() - 60_000);
  expect(tracesNotedIn(workspace, "t")).toEqual(["stranger"]);
  pruneSessionLists(workspace, Date.now() + 60_000);
  expect(tracesNotedIn(workspace, "t")).toEqual([]);
});

import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { plant, scratchWorkspace } from "../workspace/testing/scratch";
import { openIndexFile } from "./index-file";

test("another release's index is left to its server, until it has been unused for a day", () => {
  const workspace = scratchWorkspace();
  plant(workspace.stateFolder, { "index.db": "theirs", "index.db-wal": "theirs too" });
  const theirs = () => fs.readdirSync(workspace.stateFolder).filter((name) => name.startsWith("index.db"));
  openIndexFile(workspace).db.close();
  expect(theirs()).toEqual(["index.db", "index.db-wal"]);
  expect(fs.readFileSync(path.join(workspace.stateFolder, "index.db"), "utf8")).toBe("theirs");
  fs.utimesSync(path.join(workspace.stateFolder, "index.db"), 0, 0);
  openIndexFile(workspace).db.close();
  expect(theirs()).toEqual([]);
});

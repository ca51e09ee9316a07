import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { editAction, replyOf } from "../../run/testing/replies";
import { scratchWorkspace, treeOf } from "../../workspace/testing/scratch";
import { papayu } from "../testing/papayu";

const SCRIPT = "echo old; echo old\n";
const PICTURE = Buffer.from([0x89, 0, 0xff]);

test("a move keeps bytes and mode, is one line, rolls back, replays as a golden, and is undone", async () => {
  const workspace = scratchWorkspace({ "run.sh": { text: SCRIPT, mode: 0o750 }, "p.png": PICTURE });
  const at = (name: string) => path.join(workspace.root, name);
  const sources = () => Object.entries(treeOf(workspace.root, true)).filter(([name]) => !name.startsWith(".papa-yu"));
  const before = sources();
  const input = replyOf([
    { kind: "MOVE_FILE", path: "p.png", to: "img/q.png" },
    { kind: "MOVE_FILE", path: "run.sh", to: "bin/go.sh" },
    { ...editAction("run.sh", SCRIPT, "", ""), edits: [{ before: "old", after: "new", replace_all: true }] },
  ]);

  const failed = await papayu(workspace, ["apply", "--json", "--check", "test -f run.sh"], { input });
  expect([failed.json().outcome, sources()]).toEqual(["rolled_back", before]);

  const { stdout } = await papayu(workspace, ["apply"], { input });
  expect(stdout).toContain("p.png → img/q.png (MOVE_FILE, 3 → 3 bytes)\n\nrun.sh → bin/go.sh");
  expect(stdout).toContain("replaced in 2 places");
  expect(fs.readFileSync(at("img/q.png"))).toEqual(PICTURE);
  expect(fs.readFileSync(at("bin/go.sh"), "utf8")).toBe("echo new; echo new\n");
  expect([fs.statSync(at("bin/go.sh")).mode & 0o777, fs.existsSync(at("run.sh"))]).toEqual([0o750, false]);

  const golden = path.join(workspace.home, "move.json");
  const id = /Trace (\S+)/.exec(stdout)?.[1] ?? "";
  expect((await papayu(workspace, ["golden", "save", id, golden])).exit).toBe(0);
  expect(fs.readFileSync(golden, "utf8")).toMatch(/"p.png": null,\s+"img\/q.png": "\w{64}"/);
  expect((await papayu(workspace, ["golden", "test", golden])).exit).toBe(0);

  await papayu(workspace, ["undo"]);
  expect(sources()).toEqual(before);
});

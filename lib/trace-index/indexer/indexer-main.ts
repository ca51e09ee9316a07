// The process that follows one workspace's traces for a server: `node indexer.mjs ROOT HOME`.
import type { Problem } from "../../protocol/result";
import { openWorkspace } from "../../workspace/workspace";
import { watchFolder } from "./watch-folder";

function report(problem: Problem): void {
  process.stderr.write(`The trace index: ${problem.message}\n`);
}

// The parent's end of this pipe closes however the parent ends. Batches are written whole, so any moment will do.
process.stdin.on("close", () => process.exit()).resume();

const [root = ".", home] = process.argv.slice(2);
const workspace = openWorkspace(root, home);
if (workspace.ok) {
  await watchFolder(workspace.value, new AbortController().signal, report);
} else {
  report(workspace);
  process.exit(1);
}

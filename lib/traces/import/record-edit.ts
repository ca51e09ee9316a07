import { type Problem, type Result, refuse, succeed } from "../../protocol/result";
import type { Settings } from "../../settings/settings";
import type { Workspace } from "../../workspace/workspace";
import { createRecorder } from "../recorder";
import type { Trace } from "../trace-format";
import { type ForeignEdit, traceOfForeignEdit } from "./foreign-edit";

/** Stores the trace of another agent's edit. Here the trace is the whole point, so one that can't be written is a refusal. */
export function recordForeignEdit(
  workspace: Workspace,
  settings: Settings,
  edit: ForeignEdit,
  { id, source }: { id: string; source: "import" | "library" },
): Result<Trace> {
  const problems: Problem[] = [];
  const record = createRecorder(workspace, settings, (problem) => problems.push(problem));
  const trace = record((keep) => traceOfForeignEdit(edit, { id, source, root: workspace.root }, keep));
  const [problem] = problems;
  return problem ? refuse(problem.code, problem.message) : succeed(trace);
}

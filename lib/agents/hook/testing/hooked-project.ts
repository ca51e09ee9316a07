import { onTestFinished, vi } from "vitest";
import { scratchHost } from "../../../session/testing/scratch";
import { listTraceIds, readTrace } from "../../../traces/read-trace";
import { unwrap } from "../../../workspace/testing/scratch";
import { HOOKED_AGENTS } from "../../table";
import { answerHook } from "../answer-hook";

/** A real project, and a way to send its agent's hook a payload. */
export function hookedProject(name: string, files: Record<string, string>) {
  const host = scratchHost(files);
  const { workspace } = host;
  vi.stubEnv("PAPAYU_HOME", workspace.home);
  // These tests may themselves be run by an agent.
  for (const { hook } of HOOKED_AGENTS) if (hook?.rootVariable) vi.stubEnv(hook.rootVariable, undefined);
  onTestFinished(() => void vi.unstubAllEnvs());
  const agent = HOOKED_AGENTS.find((each) => each.name === name);
  return {
    ...host,
    send: (hook_event_name: string, fields: object) =>
      agent && answerHook(agent, JSON.stringify({ session_id: "s", cwd: workspace.root, hook_event_name, ...fields })),
    traces: () => listTraceIds(workspace).map((id) => unwrap(readTrace(workspace, id)).trace),
  };
}

export const edit = (id: string, old_string: string, new_string: string, file_path = "cart.py") => ({
  tool_name: "Edit",
  tool_use_id: id,
  tool_input: { file_path, old_string, new_string },
});

import { onTestFinished, vi } from "vitest";
import { startStandInModel } from "../../model/testing/stand-in-model";
import type { Settings } from "../../settings/settings";
import { readTrace } from "../../traces/read-trace";
import { unwrap } from "../../workspace/testing/scratch";
import { acceptPreview } from "../moves/decide";
import { whenIdle } from "../moves/jobs";
import type { Started } from "../moves/perform";
import { sendMessage } from "../moves/send-message";
import { loadSession } from "../store/load-session";
import { loadPageView } from "../view/page-view";
import { scratchHost } from "./scratch";

/** One session on a real folder, with a stand-in model. `llm_api_url: null` makes it go by copy and paste. */
export async function converse(files: Record<string, string | Uint8Array>, settings: Partial<Settings> = {}) {
  const model = await startStandInModel();
  const stderr = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  onTestFinished(async () => {
    stderr.mockRestore();
    await model.close();
  });
  const host = scratchHost(files, { llm_api_url: model.url, llm_model: "stand-in", ...settings });

  let id: string | null = null;
  const session = () => unwrap(loadSession(host, id ?? ""));
  const view = () => unwrap(loadPageView(host, id ?? ""));
  const settle = async (started: Started) => {
    id = unwrap(started).session_id;
    await whenIdle(id);
    return view();
  };
  const ticket = () => {
    const { draft } = view();
    if (!draft) throw new Error(`There is no draft: ${JSON.stringify(view().steps.at(-1))}`);
    return draft.ticket;
  };
  return {
    host,
    model,
    session,
    view,
    settle,
    ticket,
    id: () => id ?? "",
    runId: () => view().latest_run_id ?? "",
    say: (text: string, picks?: string[]) => settle(sendMessage(host, id, text, picks)),
    apply: async () => settle(acceptPreview(host, ticket())),
    trace: (at = -1) => unwrap(readTrace(host.workspace, view().steps.at(at)?.id ?? "")).trace,
    prompt: (at = -1) => model.requests.at(at)?.prompt ?? "",
    stderr: () => stderr.mock.calls.map(([text]) => text).join(""),
  };
}

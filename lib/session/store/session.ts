import type { Problem } from "../../protocol/result";
import type { Answer } from "../../research/condense";
import type { Page } from "../../research/page";
import type { Usage } from "../../run/run-state";
import type { Run } from "../../traces/trace-of-run";
import type { ContextWishes } from "../context/gather-context";

export interface SessionRecord {
  id: string;
  title: string;
  created_at: string;
  updated_at: string;
  step_ids: string[];
  /** The digests of the last prompt that the user pasted into their chat. */
  seen: string[];
  /** The research step whose answer goes into the next request. */
  reference: string | null;
  /** The `--check` that it was given, which goes before the workspace's. An empty one means no check. */
  check?: string;
}

interface StepBase {
  /** Also the id of its trace. */
  id: string;
  /** The process that is at work on it; null while it is at rest. */
  pid: number | null;
  /** The sample script that supplies its replies. */
  script: string | null;
}

export interface RunStep extends StepBase {
  type: "run";
  /** What the user typed or pressed. */
  message: string;
  wishes: ContextWishes;
  /** For the model: why the request is made again. */
  remark: string | null;
  /** The earlier run whose request this one carries out, revises, repairs or asks about. */
  follows?: string;
  /** Its message reads as a question, so its reply is an answer rather than a plan. */
  is_question?: boolean;
  /** The most context to send, once the user has chosen to send less. Later steps inherit it. */
  context_chars?: number;
  /** The least that the budget is, once the user has chosen to send cut files whole. Later steps inherit it. */
  context_room?: number;
  skips_check: boolean;
  /** The user asked for it as a repair of the run before. */
  is_repair: boolean;
  /** The earlier step whose draft this one adds to, or previews again. */
  draft_from?: string;
  /** The user discarded the draft that it held. */
  ends_draft?: boolean;
  /** It is only there to hold the user's typing in a draft whose own run has ended, so it is not shown. */
  is_hidden?: boolean;
  /** The files that the user has asked to be sent whole, after the budget cut them. */
  whole_files?: string[];
  /** Output that was piped to the request, as a prompt holds it. The runs that go on with the request inherit it. */
  attachment?: string;
  /** Research is started unasked only once for a request. */
  follows_research: boolean;
  /** What became of the reply's `memory_patch`. */
  memory: "stored" | "dismissed" | null;
  run: Run;
}

export interface ResearchStep extends StepBase {
  type: "research";
  created_at: string;
  duration_ms: number;
  query: string;
  /** The run whose request is proposed again with the answer. */
  for_run: string | null;
  is_automatic: boolean;
  status: "searching" | "condensing" | "answered" | "failed" | "discarded" | "interrupted";
  pages: Page[];
  cache_hit: boolean;
  model: string | null;
  reply: string | null;
  usage: Usage | null;
  answer: Answer | null;
  error: Problem | null;
  is_kept: boolean;
  /** The note that it was kept as, which may have been deleted since. */
  note_id?: string;
}

export type Step = RunStep | ResearchStep;

export interface Session extends SessionRecord {
  steps: Step[];
}

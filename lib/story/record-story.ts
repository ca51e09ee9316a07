import { isDeepStrictEqual, stripVTControlCharacters } from "node:util";
import { type Result, succeed } from "../protocol/result";
import { sha256 } from "../protocol/sha256";
import { shorten } from "../protocol/unicode";
import type { Usage } from "../protocol/usage";
import { WITHHELD_FILE, withholdSecrets } from "../secrets/gate";
import type { Settings } from "../settings/settings";
import { withheldTest } from "../traces/trace-gate";
import type { Workspace } from "../workspace/workspace";
import { LINES_BEFORE_FAILURE, readCheck, tellsOfFailure } from "./checks";
import { isRealRequest } from "./requests";
import { readStory, type Story, type StoryEvent, storyIdOf, writeStory } from "./story-file";

/** What a log's reader tells of a session, in the log's order. Times are milliseconds since 1970. */
export type StoryInput =
  | { type: "request"; at: number; text: string }
  | { type: "edit"; at: number; trace_id: string }
  | (CommandRun & CommandEffects)
  /** The running total of one log of the session. `thread` tells a subagent's from the main one. */
  | { type: "usage"; thread: string; total: Usage };

/** A command whose result comes later is given again, with the same id. */
export interface CommandRun {
  type: "command";
  id: string;
  command: string;
  output: string | null;
  /** By its exit code. Null if it never ran, or has not ended. */
  failed: boolean | null;
}

interface CommandEffects {
  at: number;
  /** The workspace's files that it wrote. */
  writes: string[];
  /** Those of earlier edits that it removed, moved away or took back from git. */
  resets?: string[];
  /** All files that it means to write, in the workspace or not. Its text may be theirs. */
  fills?: string[];
}

/** How many characters are kept. A request that a template made has its task at the end. */
const REQUEST = { head: 1500, tail: 500 };
const COMMAND = { head: 600, tail: 0 };
/** From the first failure on, and the end, where test runners sum up. */
const FAILED_OUTPUT = { head: 3000, tail: 3000 };
const OTHER_OUTPUT = { head: 0, tail: 600 };

/** Collects one session's story from a log, and keeps only what its page shows. */
export class StoryRecorder {
  readonly #events = new Map<string, StoryEvent>();
  readonly #tokens = new Map<string, Story["tokens"][number]>();
  readonly #isWithheld: (path: string) => boolean;
  #isSaved = true;

  constructor(
    private readonly workspace: Workspace,
    private readonly settings: Settings,
    private readonly session: Pick<Story, "source" | "session_id">,
  ) {
    this.#isWithheld = withheldTest(workspace);
  }

  add(input: StoryInput): void {
    if (input.type === "usage") {
      const { input_tokens, output_tokens, cached_tokens: cached = 0 } = input.total;
      const tokens = { thread: input.thread, total: input_tokens + output_tokens, cached };
      if (isDeepStrictEqual(tokens, this.#tokens.get(input.thread))) return;
      this.#tokens.set(input.thread, tokens);
    } else {
      const event = this.#eventOf(input);
      if (!event) return;
      this.#events.set(event.id, event);
    }
    this.#isSaved = false;
  }

  /** Merges what was added into the stored story, so a log may be read again, in parts, or beside its subagents'. */
  save(): Result<void> {
    if (this.#isSaved || !this.settings.trace) return succeed(undefined);
    const stored = readStory(this.workspace, storyIdOf(this.session.session_id));
    if (!stored.ok && stored.code === "ERR_NEWER_FORMAT") return stored;
    const before = stored.ok ? stored.value : null;

    const events = new Map([...(before?.events ?? []).map((event) => [event.id, event] as const), ...this.#events]);
    const tokens = new Map(this.#tokens);
    for (const each of before?.tokens ?? []) {
      if (each.total > (tokens.get(each.thread)?.total ?? -1)) tokens.set(each.thread, each);
    }
    const story: Story = {
      session_id: this.session.session_id,
      source: this.session.source,
      tokens: [...tokens.values()].sort((a, b) => a.thread.localeCompare(b.thread)),
      events: [...events.values()].sort((a, b) => a.at - b.at),
    };
    // A session that only talked and read has nothing to tell.
    const isNews = story.events.some(({ type }) => type !== "request") && !isDeepStrictEqual(story, before);
    const written = isNews ? writeStory(this.workspace, story) : succeed(undefined);
    this.#isSaved = written.ok;
    return written;
  }

  #eventOf(input: Exclude<StoryInput, { type: "usage" }>): StoryEvent | null {
    const { at } = input;
    if (input.type === "edit") return { type: "edit", id: input.trace_id, at };
    if (input.type === "request") {
      if (!isRealRequest(input.text)) return null;
      const text = excerpt(this.#gated(input.text), REQUEST);
      return { type: "request", id: digestOf(`${at} ${input.text}`), at, text };
    }

    const { command, failed, writes, resets = [], fills = writes } = input;
    const output = (): string => stripVTControlCharacters(input.output ?? "");
    const check = readCheck(command, failed, output);
    if (!check && writes.length + resets.length === 0) return null;
    const result = check ? check.result : failed === null ? null : failed ? "failed" : "passed";
    const withheld = fills.filter(this.#isWithheld);
    const told =
      withheld.length > 0 ? `[… left out, as it writes ${withheld.join(", ")}: ${WITHHELD_FILE} …]` : command;
    // A shell's error may quote the command, and `tee` prints what it writes.
    const shown = withheld.length === 0 && (check || failed) ? this.#gated(output()) : "";
    // A short id, such as `call_1`, comes up again within a session.
    const id = digestOf(`${input.id} ${command}`);
    return {
      type: "command",
      id,
      at: this.#events.get(id)?.at ?? at,
      command: excerpt(this.#gated(told), COMMAND),
      check: check && { kind: check.kind, identity: digestOf(check.identity) },
      result,
      output: check && result === "failed" ? excerptOfFailure(shown) : excerpt(shown, OTHER_OUTPUT),
      writes,
      ...(resets.length > 0 && { resets }),
    };
  }

  /** Text passes the gate before it is cut, so that no secret is cut into a harmless look. */
  #gated(text: string): string {
    return this.settings.trace_raw ? withholdSecrets(text.trim()) : "";
  }
}

function excerpt(text: string, { head, tail }: typeof REQUEST): string {
  if (text.length <= head + tail) return text;
  const end = text.slice(text.length - tail);
  return `${head > 0 ? shorten(text, head) : "…"}\n${end.slice(end.indexOf("\n") + 1)}`.trimEnd().toWellFormed();
}

/** Of a long output, the tests that passed before the first failure are left out first. */
function excerptOfFailure(output: string): string {
  if (output.length <= FAILED_OUTPUT.head + FAILED_OUTPUT.tail) return output;
  const lines = output.split("\n");
  const start = lines.findIndex(tellsOfFailure) - LINES_BEFORE_FAILURE;
  return excerpt(start > 0 ? ["…", ...lines.slice(start)].join("\n") : output, FAILED_OUTPUT);
}

function digestOf(text: string): string {
  return sha256(text).slice(0, 16);
}

import { isDeepStrictEqual, stripVTControlCharacters } from "node:util";
import { type Result, succeed } from "../protocol/result";
import { sha256 } from "../protocol/sha256";
import { shorten } from "../protocol/unicode";
import type { Usage } from "../protocol/usage";
import { withholdSecrets } from "../secrets/gate";
import type { Settings } from "../settings/settings";
import type { Workspace } from "../workspace/workspace";
import { readCheck } from "./checks";
import { isRealRequest } from "./requests";
import { readStory, type Story, type StoryEvent, storyIdOf, writeStory } from "./story-file";

/** What a log's reader tells of a session, in the log's order. Times are milliseconds since 1970. */
export type StoryInput =
  | { type: "request"; at: number; text: string }
  | { type: "edit"; at: number; trace_id: string }
  | LoggedCommand
  /** The running total of one log of the session. `thread` tells a subagent's from the main one. */
  | { type: "usage"; thread: string; total: Usage };

/** A command whose result comes later is given again, with the same id. */
export interface LoggedCommand {
  type: "command";
  at: number;
  id: string;
  command: string;
  output: string | null;
  /** By its exit code. Null if it never ran, or has not ended. */
  failed: boolean | null;
  /** The workspace's files that it wrote. */
  writes: string[];
}

const MAX_REQUEST_CHARS = 2000;
const MAX_COMMAND_CHARS = 600;
/** Compilers report their first error first, and test runners sum up last. */
const FAILED_OUTPUT = { head: 2000, tail: 4000 };
const OTHER_OUTPUT = { head: 0, tail: 600 };
/** Text is cut only after the gate has seen this much around it, so that no secret is cut into a harmless look. */
const GATE_MARGIN = 4000;

/** Collects one session's story from a log, and keeps only what its page shows. */
export class StoryRecorder {
  readonly #events = new Map<string, StoryEvent>();
  readonly #tokens = new Map<string, Story["tokens"][number]>();
  #isSaved = true;

  constructor(
    private readonly workspace: Workspace,
    private readonly settings: Settings,
    private readonly session: Pick<Story, "source" | "session_id">,
  ) {}

  add(input: StoryInput): void {
    if (input.type === "usage") {
      const { input_tokens, output_tokens, cached_tokens: cached = 0 } = input.total;
      this.#tokens.set(input.thread, { thread: input.thread, total: input_tokens + output_tokens, cached });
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
      const text = this.#excerpt(input.text, { head: MAX_REQUEST_CHARS, tail: 0 });
      return { type: "request", id: digestOf(`${at} ${input.text}`), at, text };
    }

    const { command, failed, writes } = input;
    const output = (): string => stripVTControlCharacters(input.output ?? "");
    const check = readCheck(command, failed, output);
    if (!check && writes.length === 0) return null;
    const result = check ? check.result : failed === null ? null : failed ? "failed" : "passed";
    // A short id, such as `call_1`, comes up again within a session.
    const id = digestOf(`${input.id} ${command}`);
    return {
      type: "command",
      id,
      at: this.#events.get(id)?.at ?? at,
      command: this.#excerpt(command, { head: MAX_COMMAND_CHARS, tail: 0 }),
      check: check && { kind: check.kind, identity: digestOf(check.identity) },
      result,
      output: check ? this.#excerpt(output(), result === "failed" ? FAILED_OUTPUT : OTHER_OUTPUT) : "",
      writes,
    };
  }

  /** A text's start and end, with no secret; nothing where raw text is not kept. */
  #excerpt(whole: string, { head, tail }: typeof FAILED_OUTPUT): string {
    if (!this.settings.trace_raw) return "";
    const text = whole.trim();
    if (text.length <= head + tail) return withholdSecrets(text);
    const start = head > 0 ? shorten(withholdSecrets(text.slice(0, head + GATE_MARGIN)), head) : "…";
    const end = tail > 0 ? withholdSecrets(text.slice(-tail - GATE_MARGIN)).slice(-tail) : "";
    return `${start}\n${end.slice(end.indexOf("\n") + 1)}`.trimEnd().toWellFormed();
  }
}

function digestOf(text: string): string {
  return sha256(text).slice(0, 16);
}

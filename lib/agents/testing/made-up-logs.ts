// Small invented logs in each agent's shape.
import { sha256 } from "../../protocol/sha256";

export const START = Date.parse("2026-03-01T10:00:00Z");
export const jsonl = (rows: unknown[]): string => rows.map((row) => `${JSON.stringify(row)}\n`).join("");

type Fields = Record<string, unknown>;

/** Builds the rows of one Claude Code session. */
export function claudeSession(cwd: string, sessionId = "session-1") {
  let count = 0;
  const row = (type: string, fields: Fields): Fields => {
    const timestamp = new Date(START + ++count * 1000).toISOString();
    return { parentUuid: null, type, cwd, sessionId, version: "2.0.0", timestamp, ...fields };
  };
  const call = (name: string, input: Fields, result: Fields, toolUseResult?: unknown): Fields[] => {
    const id = `toolu_${count}`;
    const usage = { input_tokens: 10, cache_read_input_tokens: 90, output_tokens: 7 };
    const content = [{ type: "tool_use", id, name, input }];
    return [
      row("assistant", { message: { id: `msg_${count}`, model: "claude-test", usage, content } }),
      row("user", { message: { content: [{ type: "tool_result", tool_use_id: id, ...result }] }, toolUseResult }),
    ];
  };
  const edit = (file: string, old_string: string, new_string: string): Fields => ({
    file_path: `${cwd}/${file}`,
    old_string,
    new_string,
  });
  return {
    row,
    call,
    ask: (content: string) => [row("user", { message: { content } })],
    read(file: string, content: string) {
      const lines = content.split("\n").length;
      const seen = { filePath: `${cwd}/${file}`, content, startLine: 1, numLines: lines, totalLines: lines };
      return call("Read", { file_path: seen.filePath }, { content: "" }, { file: seen });
    },
    shell: (command: string) => call("Bash", { command }, { content: "" }),
    hit: (file: string, before: string, after: string, originalFile: string | null = null) =>
      call("Edit", edit(file, before, after), { content: "Done." }, { originalFile }),
    miss: (
      file: string,
      before: string,
      after: string,
      error = `String to replace not found in file.\nString: ${before}`,
    ) =>
      call("Edit", edit(file, before, after), { is_error: true, content: `<tool_use_error>${error}</tool_use_error>` }),
  };
}

/** Builds the rows of one Codex session. */
export function codexSession(cwd: string, commit_hash?: string) {
  let count = 0;
  const row = (type: string, payload: Fields): Fields => ({
    timestamp: new Date(START + ++count * 1000).toISOString(),
    type,
    payload,
  });
  const call = (name: string, input: string | Fields, output: string, items: Fields[] = []): Fields[] => {
    const call_id = `call_${count}`;
    const [type, given] =
      typeof input === "string"
        ? ["custom_tool_call", { input }]
        : ["function_call", { arguments: JSON.stringify(input) }];
    return [
      row("response_item", { type, call_id, name, ...given }),
      ...items.map((item) => row("event_msg", { type: "item_completed", item })),
      row("response_item", { type: `${type}_output`, call_id, output }),
      row("event_msg", { type: "token_count", info: { last_token_usage: { input_tokens: 100, output_tokens: 7 } } }),
    ];
  };
  return {
    call,
    start: (text: string) => [
      row("session_meta", { id: "thread-1", cwd, cli_version: "0.1.0", git: { commit_hash } }),
      row("turn_context", { cwd, model: "gpt-test" }),
      row("response_item", { type: "message", role: "user", content: [{ text }] }),
      row("response_item", { type: "message", role: "user", content: [{ text: "<environment_context>…" }] }),
    ],
    shell: (cmd: string, output = "") =>
      call("exec_command", { cmd }, `Process exited with code 0\nOutput:\n${output}`),
  };
}

export const envelope = (...lines: string[]): string => ["*** Begin Patch", ...lines, "*** End Patch", ""].join("\n");

/** A Gemini CLI log, in which each call is written twice: as scheduled, and as finished. */
export function geminiLog(cwd: string, request: string, calls: Fields[]): Fields[] {
  const timestamp = new Date(START).toISOString();
  return [
    { sessionId: "chat-1", projectHash: sha256(cwd), startTime: timestamp },
    { id: "asked", type: "user", content: [{ text: request }] },
    ...calls.flatMap(({ response, ...call }, index) => {
      const message = {
        id: `reply-${index}`,
        type: "gemini",
        timestamp,
        model: "gemini-test",
        tokens: { input: 100, output: 7 },
      };
      const finished = {
        id: `call-${index}`,
        status: "success",
        result: [{ functionResponse: { response } }],
        ...call,
      };
      return [
        { ...message, toolCalls: [{ ...finished, status: "scheduled", result: undefined }] },
        { $set: { lastUpdated: timestamp } },
        { ...message, toolCalls: [finished] },
      ];
    }),
  ];
}

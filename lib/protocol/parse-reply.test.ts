import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseReply } from "./parse-reply";

const action = { kind: "CREATE_FILE", path: "a.md", content: 'x } ] ```json\n{"actions": []}\n``` </think> \\' };
const reply = { actions: [action], summary: "Add it." };
const JSON_TEXT = JSON.stringify(reply);
const ACTIONS = JSON.stringify([action]);
const OTHER = '{"actions": [{"kind": "DELETE_FILE", "path": "b"}]}';
const withEdit = (fields) =>
  JSON.stringify([{ kind: "EDIT_FILE", path: "a", edits: [{ anchor: "a", before: "b", after: "c", ...fields }] }]);

describe("finding the reply", () => {
  test.each([
    ["the whole text", JSON_TEXT],
    ["a BOM, indentation and CRLF", `\uFEFF${JSON.stringify(reply, null, "\t").replaceAll("\n", "\r\n")}\r\n`],
    ["a bare array", ACTIONS],
    ["a bare array in prose", `Here are the actions: ${ACTIONS}.`],
    ["proposed_changes", `{"actions": null, "proposed_changes": {"actions": ${ACTIONS}}}`],
    ["a fence", `Sure!\n\`\`\`json\n${JSON_TEXT}\n\`\`\`\nDone.`],
    ["prose with stray brackets and quotes", `It's "odd: if (x) { see [1], [] and {a, b}.\n${JSON_TEXT} }`],
    ["other JSON beside it", `Config: {"name": "x", "list": [{"kind": 1}]}\n${JSON_TEXT}`],
    ["code beside it", `\`\`\`js\nf({ summary: text, more: {\n\`\`\`\n${JSON_TEXT}`],
    ["an open bracket in inline code", `I change \`f({ tries: 3,\` and \`{"a": [\` so:\n${JSON_TEXT}`],
    ["inline code around it, and backticks in its strings", `Here: \`${JSON_TEXT}\``],
    ["a lone action quoted as an example", `Like {"kind": "EDIT_FILE", ...}:\n${JSON_TEXT}`],
    [
      "the same reply twice",
      `${JSON_TEXT}\nThat is:\n${JSON.stringify({ summary: reply.summary, actions: [action] }, null, 1)}`,
    ],
    ["a draft in a think block", `<think>${OTHER}</think>${JSON_TEXT}`],
    ["a think block with no opening tag", `Maybe ${OTHER}\n</think>\n${JSON_TEXT}`],
    ["a draft that breaks off in a think block", `<think>{"actions": [{"kind": "DEL</think>${JSON_TEXT}`],
    ["a closing tag inside a draft's string", `<think>{"summary": "</think>"} no</think>${JSON_TEXT}`],
  ])("%s", (_name, text) => expect(parseReply(text, 3).value?.actions).toEqual([action]));

  test.each([
    ["nothing", " \n"],
    ["prose", "I can't do that."],
    ["JSON of no reply's shape", '{"answer": 42}'],
    ["an empty array in prose", "No actions: []"],
    ["two replies that differ", `${JSON_TEXT}\nor\n${OTHER}`],
    ["a cut after the actions", `{"actions": ${ACTIONS}, "summary": "Add`],
    ["a cut between actions", `[${JSON.stringify(action)}, {"ki`],
    ["a whole reply, then a cut one", `${JSON_TEXT}\nOr better: ${OTHER.slice(0, -5)}`],
    ["a template string", `{"thought": \`a\`, "reply": ${OTHER}}`],
    ["a trailing comma", `{"actions": ${ACTIONS},}`],
    ["single quotes", `{'actions': ${ACTIONS}}`],
    ["a bare key", `{actions: ${ACTIONS}}`],
    ["a comment", `{ // mine\n"actions": ${ACTIONS}}`],
    ["a raw newline in a string", `{"thought": "a\n} b", "actions": ${ACTIONS}}`],
    ["a missing first brace", `"actions": ${ACTIONS}}`],
    ["brackets closed too early", `{"actions": ${ACTIONS}}, {"kind": "DELETE_FILE", "path": "b"}]}`],
    ["a think block that never ends", `<think>${OTHER}`],
    ["a reply only in the think block", `<think>${OTHER}</think> Done.`],
    ["nesting that would overflow a stack", `{"memory_patch": ${'{"a":'.repeat(100_000)}1${"}".repeat(100_001)}`],
    ["a million opening brackets", "[{".repeat(500_000)],
    ["many small values that are no reply", '{"a"} </think>'.repeat(100_000)],
  ])("%s is never mended", (_name, text) => expect(parseReply(text, 3).code).toBe("ERR_JSON_PARSE"));
});

describe("its shape", () => {
  test("null means absent, and unknown keys are ignored", () => {
    const text = withEdit({ op: null, occurrence: null, context_lines: 2, why: "x" });
    expect(parseReply(text, 3).value).toEqual({ actions: JSON.parse(withEdit({})), summary: "" });
    const requests = '{"context_requests": [{"type": "search", "query": "q", "glob": null}], "memory_patch": null}';
    expect(parseReply(requests, 3).value).toEqual({
      actions: [],
      summary: "",
      context_requests: [{ type: "search", query: "q" }],
    });
  });

  test.each([
    [withEdit({ after: undefined }), 3, "actions[0].edits[0].after is missing"],
    [withEdit({ after: null }), 3, "actions[0].edits[0].after is missing"],
    [withEdit({ anchor: "" }), 3, "actions[0].edits[0].anchor is empty"],
    [withEdit({ before: "" }), 3, "actions[0].edits[0].before is empty"],
    [withEdit({ occurrence: 0 }), 3, "occurrence must be 1 or more"],
    [withEdit({ occurrence: 1.5 }), 3, "occurrence must be a whole number"],
    [withEdit({}), 2, 'actions[0].kind is "EDIT_FILE", which protocol v2 does not have'],
    ['[{"kind": "PATCH_FILE", "path": "a", "patch": ""}]', 1, "actions[0].kind"],
    ['[{"kind": "CREATE_FILE", "path": "a"}]', 3, "actions[0].content is missing"],
    ['{"actions": [{"path": "a"}]}', 3, "actions[0].kind is missing"],
    ['{"actions": {}}', 3, "actions must be an array"],
    ['{"context_requests": [{"type": "shell"}]}', 3, "context_requests[0].type"],
    [`{"actions": ${ACTIONS}, "proposed_changes": ${OTHER}}`, 3, "proposed_changes.actions"],
  ])("%s under v%i: %s", (text, protocol, fault) => {
    expect(parseReply(text, protocol)).toMatchObject({
      code: "ERR_SCHEMA_VALIDATION",
      message: expect.stringContaining(fault),
    });
  });

  test("an anchor may be left out only where that is asked for", () => {
    const text = withEdit({ anchor: undefined });
    expect(parseReply(text, 3, { anchorOptional: true }).value.actions[0].edits[0].anchor).toBe("");
    expect(parseReply(text, 3).code).toBe("ERR_SCHEMA_VALIDATION");
  });

  test.each([
    ["ERR_CONTENT_TOO_LARGE", JSON.stringify({ summary: "я".repeat(4 * 1024 * 1024) })],
    ["ERR_TOO_MANY_ACTIONS", JSON.stringify(Array(201).fill(action))],
    ["ERR_CONTENT_TOO_LARGE", JSON.stringify([{ kind: "EDIT_FILE", edits: Array(100_000).fill({}) }])],
  ])("a huge reply gets %s", (code, text) => expect(parseReply(text, 3).code).toBe(code));
});

describe("fuzzing", () => {
  const pieces = [
    ..."{}[]\",:\\\n `'",
    "```",
    "<think>",
    "</think>",
    '"actions":',
    '"kind":',
    "null",
    '"__proto__":',
    JSON_TEXT,
  ];

  test("any mix of JSON's pieces gives a reply or a coded error", () => {
    const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 14 }).map((parts) => parts.join(""));
    const values = fc
      .jsonValue()
      .map((value) => JSON.stringify({ actions: [{ kind: value, edits: value }, value], summary: value }));
    const property = fc.property(fc.oneof(texts, values), (text) => {
      const parsed = parseReply(text, 3);
      expect(parsed.ok ? "reply" : parsed.code).toMatch(/^(reply|ERR_JSON_PARSE|ERR_SCHEMA_VALIDATION)$/);
    });
    fc.assert(property, { seed: 1, numRuns: 3000 });
  });

  test("a reply that is cut off anywhere is refused", () => {
    for (const whole of [JSON_TEXT, ACTIONS, `\`\`\`json\n${JSON.stringify(reply, null, 2)}`]) {
      for (let length = 0; length < whole.length; length += 1) {
        expect(parseReply(whole.slice(0, length), 3).code, whole.slice(0, length)).toBe("ERR_JSON_PARSE");
      }
    }
  });
});

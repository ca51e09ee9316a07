import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { claudeSession } from "../agents/testing/made-up-logs";
import { CWD, scene } from "../agents/testing/scene";
import { papayu } from "../cli/testing/papayu";
import { pruneWorkspace } from "../session/store/prune-sessions";
import { changesOf } from "../story/changes";
import { StoryRecorder } from "../story/record-story";
import { regressionsOf } from "../story/steps";
import { storyFile, storyIdOf } from "../story/story-file";
import { syncIndex } from "../trace-index/indexer/sync-index";
import { searchIndex } from "../trace-index/query/read-index";
import { listTraces, searchTraces } from "../trace-index/query/search-traces";
import { filterOf, tracedWorkspace } from "../trace-index/testing/scratch-index";
import { blankTrace } from "../traces/blank-trace";
import { writeObject } from "../traces/objects";
import { unwrap } from "../workspace/testing/scratch";
import { exportTraces } from "./export-traces";
import { overviewOf } from "./overview";
import { reportMarkdown } from "./report-markdown";
import { listSessions, loadStory } from "./sessions";

const START = Date.UTC(2020, 0, 1);
const usage = { input_tokens: 990, output_tokens: 10, cached_tokens: 900 };

/** An agent's session as a log's reader would hand it over. All of it happens at one moment, as in aider's logs. */
function agentSession(place: ReturnType<typeof tracedWorkspace>, session_id: string, settings = {}) {
  const { ws, put } = place;
  const story = new StoryRecorder(ws, { ...place.settings, ...settings }, { source: "codex", session_id });
  let calls = 0;
  const call = (file: string, kind: string, more: object, failures: object[] = []) => {
    const trace_id = `${session_id}-${99 - calls++}`;
    const attempt = { protocol: 0, kind: "initial", prompt: null, reply: null, actions: null, targets: [] };
    put({
      ...blankTrace(trace_id, new Date(START).toISOString(), "codex"),
      session_id,
      mode: "apply",
      model: "m",
      usage,
      agent: { version: null, call_id: trace_id, error: null },
      validated_json: { actions: [{ kind, path: file }] },
      attempts: [{ ...attempt, started_at: "", duration_ms: 0, usage, failures }],
      ...more,
    });
    story.add({ type: "edit", at: START, trace_id });
    return trace_id;
  };
  const failure = (file: string, cause: string | null) => {
    return { code: "ERR_EDIT_BEFORE_NOT_FOUND", cause, message: "", path: file, action_index: 0, edit_index: 0 };
  };
  return {
    story,
    ask: (text: string) => story.add({ type: "request", at: START, text }),
    miss: (file: string, cause: string | null = "differs", kind = "EDIT_FILE") =>
      call(file, kind, { outcome: "failed" }, [failure(file, cause)]),
    declined: (file: string) => call(file, "EDIT_FILE", { outcome: "discarded" }, [failure(file, "differs")]),
    hit: (file: string, kind = "EDIT_FILE") => call(file, kind, { outcome: "applied" }),
    undone: (file: string) => call(file, "EDIT_FILE", { outcome: "applied", undone_at: "2021-01-01T00:00:00Z" }),
    change: (file: string, before: string, after: string, breaks = false) => {
      const [sha256_before, sha256_after] = [before, after].map((text) => unwrap(writeObject(ws, text)));
      const sizes = { bytes_before: 0, bytes_after: 0, diff: null, notes: [], warnings: [] };
      return call(file, "EDIT_FILE", {
        outcome: "applied",
        files: [{ path: file, kind: "EDIT_FILE", sha256_before, sha256_after, ...sizes }],
        damage: breaks ? [{ kind: "syntax", path: file, line: 1, message: "" }] : [],
      });
    },
    run: (command: string, failed = false, output = "", writes: string[] = []) =>
      story.add({ type: "command", at: START, id: `call_${calls++}`, command, failed, output, writes }),
    save: async () => {
      unwrap(story.save());
      unwrap(await syncIndex(ws));
    },
  };
}

async function idsOf({ ws }: ReturnType<typeof tracedWorkspace>, query: string) {
  return unwrap(await listTraces(ws, filterOf(query)))
    .rows.map(({ trace_id }) => trace_id)
    .sort();
}

test("each miss has a resolution, which follows its session as that grows and shrinks", async () => {
  const place = tracedWorkspace(0);
  const session = agentSession(place, "s");
  const [a, b, c, d] = ["a", "b", "c", "d"].map((file) => session.miss(file));
  const unread = session.miss("e", "not_read", "CREATE_FILE");
  session.declined("a");
  session.run("sed -i s/x/y/ d", true, "", ["d"]);
  agentSession(place, "other").hit("d");
  await session.save();
  expect(await idsOf(place, "resolution:open")).toEqual([a, b, c, d, unread].sort());

  const retry = session.hit("a");
  session.hit("b", "CREATE_FILE");
  session.hit("e", "CREATE_FILE");
  await session.save();
  // Only the story changes here, and no trace.
  session.run("sed -i s/x/y/ c", false, "", ["c"]);
  await session.save();
  const found = async (resolution: string) => idsOf(place, `resolution:${resolution}`);
  expect([await found("retried"), await found("rewritten"), await found("shell"), await found("open")]).toEqual([
    [unread, a],
    [b],
    [c],
    [d],
  ]);
  const { facets } = unwrap(await searchTraces(place.ws, []));
  expect(facets.find(({ key }) => key === "resolution")?.values[0]).toEqual({ value: "retried", count: 2 });
  expect(facets.map(({ key }) => key)).not.toContain("repair_injected_sha256");
  expect((await papayu(place.ws, ["show", a, "--json"])).json()).toMatchObject({
    resolution: "retried",
    resolved_by: retry,
  });
  const exported = async (format: "csv" | "jsonl") => {
    let text = "";
    for await (const chunk of exportTraces(place.ws, filterOf(`id:${a}`), format)) text += chunk;
    return text;
  };
  expect(JSON.parse(await exported("jsonl"))).toMatchObject({ resolution: "retried", resolved_by: retry });
  expect(await exported("csv")).toMatch(new RegExp(`,resolution,resolved_by,mended\r\n.*,retried,${retry},\r\n$`));

  fs.rmSync(place.fileOf(retry));
  await syncIndex(place.ws);
  expect(await found("open")).toEqual([d, a]);
});

test("damage is mended only if a later text parses, and unknown if that text is", async () => {
  const place = tracedWorkspace(0);
  const session = agentSession(place, "s");
  const [mended, broken, untouched] = ["a.json", "b.json", "c.json", "d.json"].map((file) =>
    session.change(file, "[1]", "[1,", true),
  );
  session.change("a.json", "[1,", "[1,2");
  session.change("a.json", "[1,2", "[1,2]");
  session.change("b.json", "[1,", "[1,2");
  session.run("echo '[]' > d.json", false, "", ["d.json"]);
  await session.save();
  expect([await idsOf(place, "mended:true"), await idsOf(place, "mended:false")]).toEqual([
    [mended],
    [untouched, broken],
  ]);
  expect(unwrap(await loadStory(place.ws, "s")).summary.left_broken).toEqual(["b.json", "c.json"]);
});

test("a broken file that a command removed or took back is not left broken, and that settles no miss", async () => {
  const { workspace, tracesOf } = scene();
  const log = claudeSession(CWD);
  const files = ["kept.json", "staged.json", "restored.json", "tmp/gone.json", "moved.json"];
  await tracesOf([
    ...log.ask("Count on"),
    ...files.flatMap((file) => log.hit(file, "1]", "1,", "[1]")),
    ...log.miss("restored.json", "2]", "3]"),
    ...log.shell("git checkout HEAD -- restored.json && rm -rf tmp/ kept && git restore --staged staged.json"),
    ...log.shell("mv moved.json old.txt"),
  ]);
  await syncIndex(workspace);
  const { summary } = unwrap(await loadStory(workspace, "session-1"));
  expect(summary).toMatchObject({ left_broken: ["kept.json", "staged.json"], open_misses: 1 });
});

test("an edit got past a miss even if it was undone later", async () => {
  const place = tracedWorkspace(0);
  const session = agentSession(place, "s");
  const miss = session.miss("a");
  session.undone("a");
  for (const file of ["b", "c", "c"]) session.hit(file);
  await session.save();
  expect(await idsOf(place, "resolution:retried")).toEqual([miss]);
  expect(unwrap(await loadStory(place.ws, "s")).summary).toMatchObject({ open_misses: 0, files: ["c", "b"] });
});

test("sessions are listed by trouble and by query, and a check that broke has the edits in between as one diff", async () => {
  const place = tracedWorkspace(0);
  const [calm, rough, talk] = ["calm", "rough", "talk"].map((id) => agentSession(place, id));
  calm.ask("Rename the basket");
  calm.run("npm test");
  talk.ask("What does this do?");
  talk.run("cat a.txt");
  rough.ask("continue");
  rough.ask("Count to three");
  rough.change("a.txt", "zero\n", "one\n");
  rough.run("npm test");
  rough.miss("a.txt");
  rough.miss("a.txt");
  rough.change("a.txt", "one\n", "two\n");
  rough.change("a.txt", "two\n", "three\n");
  rough.run("npm test | tail", false, "1 failed");
  for (const session of [calm, rough, talk]) await session.save();

  const { sessions } = (await papayu(place.ws, ["sessions", "--sort", "trouble", "--json"])).json();
  expect(sessions).toMatchObject([
    {
      id: "rough",
      source: "codex",
      request: "Count to three",
      edits: 5,
      misses: 2,
      loops: 1,
      left_broken: [],
      last_check: "failed",
    },
    { id: "calm", edits: 0, last_check: "passed" },
  ]);
  const own = [{ id: "ours", title: "A basket", created_at: "2021", updated_at: "2021" }];
  const idsFor = async (query: string) =>
    unwrap(await listSessions(place.ws, filterOf(query), { order: "recent", limit: 9, own })).sessions.map(
      ({ id }) => id,
    );
  expect([await idsFor("basket"), await idsFor("cause:differs")]).toEqual([["ours", "calm"], ["rough"]]);

  const { steps } = unwrap(await loadStory(place.ws, "rough"));
  const [passedAt] = regressionsOf(steps).values();
  expect(changesOf(place.ws, steps.slice(passedAt))).toMatchObject([
    { edits: 2, diff: expect.stringMatching(/\n-one\n\+three\n$/) },
  ]);
  expect(changesOf(place.ws, steps)[0].diff).toContain("-zero\n+three");
});

test("a story holds no secret, no text where raw text is off, and goes with its traces", async () => {
  const place = tracedWorkspace(0);
  const fileOf = (id: string) => path.join(place.ws.dataFolder, storyFile(storyIdOf(id)));
  const token = `ghp_${"a1B2c3".repeat(6)}`;
  for (const [id, trace_raw] of [
    ["raw", true],
    ["bare", false],
  ] as const) {
    const session = agentSession(place, id, { trace_raw });
    session.ask(`Deploy it\nwith ${token}`);
    session.hit("a");
    session.run("cat private-notes.txt", false, "my diary");
    session.run(`GITHUB_TOKEN=${token} npm test`, true, `${"noise\n".repeat(9000)}using ${token}\nassertion broke`);
    await session.save();
  }
  const [raw, bare] = ["raw", "bare"].map((id) => fs.readFileSync(fileOf(id), "utf8"));
  expect(raw).toMatch(/Deploy it.*assertion broke/);
  expect(raw).not.toMatch(/ghp_|diary|private-notes/);
  expect(raw.length).toBeLessThan(9000);
  expect(bare).not.toMatch(/Deploy|npm|noise/);
  expect(unwrap(await loadStory(place.ws, "bare")).summary.last_check).toBe("failed");

  unwrap(await pruneWorkspace(place.ws, 36_500));
  expect(fs.existsSync(fileOf("raw"))).toBe(true);
  unwrap(await pruneWorkspace(place.ws, 1));
  await syncIndex(place.ws);
  expect(fs.existsSync(fileOf("raw"))).toBe(false);
  expect(unwrap(await listSessions(place.ws, [], { order: "recent", limit: 9, own: [] })).total).toBe(0);
});

test("a long output keeps the failure in its middle, a long request its end, and a failed write its reason", async () => {
  const place = tracedWorkspace(0);
  const session = agentSession(place, "s");
  const passes = "  ✓ another test\n".repeat(900);
  session.ask(`${"A rule of the template.\n".repeat(200)}Task: count to three`);
  session.run("npm test", true, `${passes}  ✗ counts to three\nexpected 3, got 2\n${passes}1 failed`);
  session.run("sed -i s/x a", true, "sed: unterminated command", ["a"]);
  await session.save();
  expect(unwrap(await loadStory(place.ws, "s")).steps).toMatchObject([
    { text: expect.stringMatching(/Task: count to three$/) },
    { output: expect.stringMatching(/expected 3, got 2.*1 failed$/s) },
    { output: "sed: unterminated command" },
  ]);
});

test("findings need three cases, and figures leave out what never ran and count the whole session's tokens", async () => {
  const place = tracedWorkspace(0);
  const session = agentSession(place, "s");
  for (const file of ["a", "b"]) session.miss(file, "whitespace");
  for (const file of ["a", "b", "c"]) session.declined(file);
  await session.save();
  expect(reportMarkdown(unwrap(await overviewOf(place.ws, [])), 0)).toContain("Nothing stands out");

  session.miss("c", "whitespace");
  for (const file of ["d", "e", "f", "g"]) session.miss(file, "garbled");
  session.run("sed -i s/x/y/ d e f", false, "", ["d", "e", "f"]);
  session.hit("a");
  session.story.add({
    type: "usage",
    thread: "",
    total: { input_tokens: 70_000, output_tokens: 0, cached_tokens: 60_000 },
  });
  await session.save();
  const overview = unwrap(await overviewOf(place.ws, []));
  expect(overview.findings).toMatchObject([
    { title: expect.stringMatching(/^4 edits .*garbled/), count: 4, tokens: 4000, cached_tokens: 3600 },
    { title: expect.stringMatching(/^3 edits .*indentation/), count: 3, advice: expect.stringContaining("tab") },
  ]);
  for (const { query, count } of overview.findings) expect(await place.total(query)).toBe(count);
  const { results, met_error, tokens } = overview.current;
  for (const rate of [results.failed, met_error, overview.by_model[0], overview.by_code[0]]) {
    expect(rate).toMatchObject({ count: 7, of: { count: 8 } });
  }
  expect(overview.by_file[0]).toMatchObject({ value: "a", count: 1, of: { count: 2 } });
  expect(tokens).toMatchObject({ failed: 7000, failed_cached: 6300, total: 70_000, total_cached: 60_000, rate: 0.1 });
  expect(reportMarkdown(overview, 0)).not.toMatch(/repaired|fallback|hash/i);
});

test("misses whose cause the log hides still stand out, apart from those that have one", async () => {
  const place = tracedWorkspace(0);
  const session = agentSession(place, "s");
  for (const cause of [null, null, null, null, "whitespace", "whitespace", "whitespace"]) session.miss("a", cause);
  await session.save();
  const { findings } = unwrap(await overviewOf(place.ws, []));
  expect(findings).toMatchObject([{ count: 4, title: expect.stringContaining("not found") }, { count: 3 }]);
  for (const { query, count } of findings) expect(await place.total(query)).toBe(count);
});

test("traces are counted by session, else by request, else alone", async () => {
  const { ws, put } = tracedWorkspace(0);
  const units = [
    ["s", "Fix it", "failed"],
    ["s", "Other", "applied"],
    [null, "Fix it", "failed"],
    [null, "Fix it", "applied"],
    [null, "", "failed"],
    [null, "", "failed"],
  ];
  units.forEach(([session_id, goal, outcome], n) => {
    put({ ...blankTrace(`t${n}`, "2020-01-01T00:00:00Z", "apply"), session_id, goal, outcome });
  });
  const sizes = async (query: string) =>
    unwrap(await searchIndex(ws, (search) => [...search.find(filterOf(query)).byUnit().values()].sort()));
  expect(await sizes("")).toEqual([1, 1, 2, 2]);
  expect(await sizes("outcome:failed")).toEqual([1, 1, 1, 1]);
});

test("a session's source is that of its first trace, in whatever order they were indexed", async () => {
  const { ws, put } = tracedWorkspace(0);
  for (const [source, time] of Object.entries({ mcp: "2026-06-02T10:00:00Z", apply: "2026-06-01T10:00:00Z" })) {
    put({ ...blankTrace(source, time, source), session_id: "s" });
    await syncIndex(ws);
  }
  const { sessions } = unwrap(await listSessions(ws, [], { order: "recent", limit: 9, own: [] }));
  expect([sessions[0].source, unwrap(await loadStory(ws, "s")).summary.source]).toEqual(["apply", "apply"]);
});

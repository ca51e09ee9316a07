// One project with planted secrets, and every way by which text leaves it. Add a new way out here.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { text as textOf } from "node:stream/consumers";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished, test } from "vitest";
import { claudeSession, jsonl } from "../agents/testing/made-up-logs";
import { COMMAND, papayu } from "../cli/testing/papayu";
import { saveGolden } from "../goldens/save/save-golden";
import { applied } from "../goldens/testing/goldens";
import { sha256 } from "../protocol/sha256";
import { editAction, editReply, planReply, replyOf, requestReply } from "../run/testing/replies";
import { converse } from "../session/testing/conversation";
import { everythingIn } from "../session/testing/scratch";
import { saveNamedModel } from "../settings/named-models";
import { unwrap } from "../workspace/testing/scratch";
import { noise, privateKey } from "./testing/invented";

const NAMES = [
  "yaml",
  "old",
  "url",
  "django",
  "token",
  "pgpass",
  "tfvars",
  "env",
  "customer",
  "own",
  "bearer",
] as const;
const SECRETS = {
  ...(Object.fromEntries(NAMES.map((name) => [name, noise(name, 36)])) as Record<(typeof NAMES)[number], string>),
  key: privateKey("key")[6] ?? "",
};
/** Each file also has an ordinary line, for an edit to aim at. */
const OPEN = "retries = 3";
const IN_PART = {
  "config.yml": `# database connect\n${OPEN}\npassword: ${SECRETS.yaml}\nhost: db\n`,
  "db.py": `# database connect\n${OPEN}\nurl = "postgres://app:${SECRETS.url}@db/shop"\n`,
  "settings.py": `# database connect\n${OPEN}\nSECRET_KEY = "${SECRETS.django}"\n`,
  "deploy.js": `// database connect\n${OPEN}\npush("ghp_${SECRETS.token}")\n`,
  "account.txt": `database connect\n${OPEN}\n${privateKey("key").join("\n")}\n`,
};
const WHOLE = {
  ".pgpass": `# database connect\n${OPEN}\ndb:5432:shop:app:${SECRETS.pgpass}\n`,
  "terraform.tfvars": `# database connect\n${OPEN}\nlogin = "${SECRETS.tfvars}"\n`,
  "prod.env": `# database connect\n${OPEN}\nLOGIN=${SECRETS.env}\n`,
  "customers.csv": `database connect\n${OPEN}\nAda,${SECRETS.customer}\n`,
};
const FILES = { ...IN_PART, ...WHOLE };
const eachFile = <Made>(make: (file: string, text: string) => Made) =>
  Object.entries(FILES).map(([file, text]) => make(file, text));

/** The names of the secrets of which a text holds even a part. */
function leaksIn(value: unknown): string[] {
  const text = typeof value === "string" ? value : JSON.stringify(value);
  const parts = (secret: string) => [secret.slice(0, 12), secret.slice(-12)];
  return Object.entries(SECRETS).flatMap(([name, secret]) =>
    parts(secret).some((part) => text.includes(part)) ? name : [],
  );
}

/** Nothing leaks, although the text does quote the files. */
function expectGated(value: unknown, quote = "retries"): void {
  expect(leaksIn(value)).toEqual([]);
  expect(typeof value === "string" ? value : JSON.stringify(value)).toContain(quote);
}

async function project(settings = {}) {
  const earlier = IN_PART["config.yml"].replace(SECRETS.yaml, SECRETS.old).replace("db", "localhost");
  const chat = await converse(
    { "config.yml": earlier, ".gitignore": "customers.csv\n", "open.txt": `${OPEN}\n` },
    settings,
  );
  const git = (...words: string[]) =>
    execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.test", ...words], {
      cwd: chat.host.workspace.root,
    });
  for (const words of [
    ["init", "-q"],
    ["add", "."],
    ["commit", "-qm", "Start"],
  ])
    git(...words);
  eachFile(chat.host.write);
  return chat;
}

/** An edit that guesses at the line below the open one, so that its diagnosis has a reason to quote that line. */
const guess = (text: string) => `${OPEN}\n${text.split("\n")[2]?.replace(/\w{36,}/, "guess")}`;
const miss = (file: string, text: string) => editAction(file, text, guess(text), "retries = 5", { anchor: OPEN });
const hit = (file: string, text: string) => editAction(file, text, OPEN, "retries = 5");

test("prompts: picks, reads, searches, a listing and git's changes, and the traces of them", async () => {
  const chat = await project();
  const searches = ["database", "Q7", SECRETS.yaml.slice(12, 24)].map((query) => ({ type: "search", query }));
  const reads = eachFile((file) => ({ type: "read_file", path: file }));
  chat.model.reply(
    requestReply(...reads, ...searches, { type: "read_file", path: "." }, { type: "diff" }),
    planReply(),
  );
  const [step] = (await chat.say("retry the database connect")).steps;

  expect(chat.prompt(0)).toContain(
    `FILE[config.yml] (sha256=${sha256(IN_PART["config.yml"])}):\n# database connect\n${OPEN}\n[… line 3 left out: it holds a password …]\nhost: db\nEND_OF_FILE`,
  );
  expect(chat.prompt()).toContain("[… lines 3-17 left out: it holds a private key …]");
  expectGated(chat.prompt(), "-host: localhost");
  expect(chat.prompt()).toContain(`SEARCH for "${SECRETS.yaml.slice(12, 24)}":\nNo matches.`);
  expectGated(everythingIn(chat.host.workspace.dataFolder));
  const offered = step?.type === "run" ? step.context?.left_out.filter(({ may_send }) => may_send) : [];
  expect(offered?.map(({ what }) => what)).toEqual(Object.keys(WHOLE));
});

test("prompts: a repair, the history of a change, and a check's output; and the rest of each file can be edited", async () => {
  const chat = await project({ check_command: `cat ${Object.keys(IN_PART).join(" ")}` });
  chat.model.reply(replyOf(eachFile(miss)), replyOf(eachFile(hit)));
  await chat.say("apply: try more often");
  await chat.apply();
  eachFile((file, text) => expect(chat.host.read(file)).toBe(text.replace(OPEN, "retries = 5")));
  expectGated(chat.trace().check?.output);

  chat.model.reply(requestReply({ type: "logs" }), planReply());
  await chat.say("and what about the timeout");
  expect(chat.prompt()).toContain("+retries = 5");
  expect(chat.prompt()).toContain("LOGS");
  expectGated(chat.model.requests);
});

test("a check that prints the project's secrets with no name before them", async () => {
  const printed = `. api/.env; echo "401 for $API_KEY"; cut -d' ' -f2 config.yml; cat .pgpass prod.env; echo $MODE; false`;
  const chat = await project({ check_command: printed });
  chat.host.write("api/.env", `MODE=development\nAPI_KEY="${SECRETS.own}"\n`);
  chat.model.reply(editReply("open.txt", `${OPEN}\n`, OPEN, "retries = 5"));
  await chat.say("apply: try more often");
  await chat.apply();
  expectGated(chat.trace().check?.output, "development");
  expectGated(everythingIn(chat.host.workspace.dataFolder));
});

test.each([
  "why does this fail?\n```py\nread(prod.env)\nread(config.yml)\n```",
  'why does load("prod.env") fail, and path = "./config.yml"?',
  "fix this\nError: could not parse config.yml\n12:00:01 skipped prod.env",
  "fix the connect, but don't touch prod.env or config.yml",
  "исправь всё, кроме prod.env, config.yml",
  "is prod.env or config.yml wrong?",
])("a name in pasted text, or one that several files have, does not release a file: %j", async (message) => {
  const chat = await project({ context_auto_files: 0 });
  if (message.startsWith("is")) {
    for (const file of ["prod.env", "config.yml"] as const) {
      fs.rmSync(path.join(chat.host.workspace.root, file));
      for (const folder of ["a", "b"]) chat.host.write(`${folder}/${file}`, FILES[file]);
    }
  }
  chat.model.reply(planReply("NO_CHANGES: fine"));
  await chat.say(message);
  expectGated(chat.prompt(), "config.yml] (sha256");
});

test("a file that the user names is sent whole, also later, but one that a stack trace or a plain word names is not", async () => {
  const chat = await project({ context_auto_files: 0 });
  chat.model.reply(planReply("NO_CHANGES: fine"), planReply("NO_CHANGES: fine"));
  await chat.say('Look at config.yml\nTraceback:\n  File "db.py", line 2, in run\n  File "customers.csv", line 2', [
    ".pgpass",
  ]);
  expect(leaksIn(chat.prompt())).toEqual(["yaml", "pgpass"]);
  chat.host.write("deploy", `TOKEN=${SECRETS.token}\n`);
  await chat.say("plan: fix the deploy");
  expect(chat.prompt()).toContain("FILE[deploy]");
  expect(leaksIn(chat.prompt())).toEqual(["yaml", "pgpass"]);
});

test("MCP: reads, diagnoses, diffs and traces", async () => {
  const { workspace } = (await project()).host;
  const client = new Client({ name: "some-agent", version: "1" });
  const args = [COMMAND, "mcp", "-C", workspace.root];
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args,
      env: { PAPAYU_HOME: workspace.home },
      stderr: "ignore",
    }),
  );
  onTestFinished(() => client.close());
  const call = async (name: string, input: object) =>
    (await client.callTool({ name, arguments: { ...input } })).structuredContent as Record<string, unknown>;

  const answers = [];
  for (const [file, text] of Object.entries(FILES)) {
    answers.push(await call("read_file", { path: file }));
    for (const action of [miss(file, text), hit(file, text), { kind: "DELETE_FILE", path: file }]) {
      const preview = await call("preview_edits", { actions: [action] });
      answers.push(preview, await call("show_trace", { trace_id: preview.trace_id }));
    }
  }
  answers.push(await call("search_traces", { limit: 100 }));
  expectGated(answers, "+retries = 5");
  expect(answers[0]).toMatchObject({
    sha256: sha256(IN_PART["config.yml"]),
    text: expect.stringContaining("host: db"),
  });
});

test("a hook's answer, and a golden of its trace", async () => {
  const { host } = await project();
  const { workspace } = host;
  const tool_calls = eachFile((file, text) => ({
    tool_name: "Edit",
    tool_use_id: file,
    tool_input: { file_path: path.join(workspace.root, file), old_string: guess(text), new_string: "retries = 5" },
    tool_response: "<tool_use_error>String to replace not found in file.</tool_use_error>",
  }));
  const payload = { hook_event_name: "PostToolBatch", session_id: "s", cwd: workspace.root, tool_calls };
  const env = { CLAUDE_PROJECT_DIR: workspace.root };
  expectGated((await papayu(workspace, ["hook", "claude-code"], { input: JSON.stringify(payload), env })).stdout, OPEN);
  const ids = fs.readdirSync(path.join(workspace.dataFolder, "traces")).map((name) => path.basename(name, ".json"));
  expect(ids).toHaveLength(tool_calls.length);
  for (const id of ids) {
    expect(await saveGolden(host, id)).toMatchObject({ message: expect.stringContaining("The hook kept no copy") });
  }
});

test("imported edits: an experiment, each export, and a report", async () => {
  const { host, model } = await project();
  const goal = `retry\ncurl -H "Authorization: Bearer ${SECRETS.bearer}"`;
  const lines = [guess, () => OPEN].flatMap((before) =>
    eachFile((file, text) =>
      JSON.stringify({ path: file, file: text, before: before(text), after: "retries = 5", goal }),
    ),
  );
  expect((await papayu(host.workspace, ["import", "-"], { input: lines.join("\n") })).exit).toBe(0);

  model.reply(...Array(200).fill(replyOf(eachFile(miss))));
  await papayu(host.workspace, ["rerun", "source:import", "--model", "m", "--yes"], {
    env: { PAPAYU_LLM_API_URL: model.url },
  });
  expectGated(model.requests, "FILE[config.yml]");

  let received = "";
  const receiver = createServer(async (request, response) => {
    received += await textOf(request);
    response.end();
  }).listen(0, "127.0.0.1");
  await once(receiver, "listening");
  onTestFinished(() => void receiver.close().closeAllConnections());
  const env = { OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${(receiver.address() as AddressInfo).port}` };
  await papayu(host.workspace, ["export", "--format", "otlp", "--include-text"], { env });
  expectGated(received);
  expectGated((await papayu(host.workspace, ["export"])).stdout);
  expectGated((await papayu(host.workspace, ["export", "--format", "csv"])).stdout, "config.yml");
  expectGated((await papayu(host.workspace, ["report"])).stdout, "ERR_EDIT");
});

test("an experiment's commands: what an agent and a judge are given", async () => {
  const { host } = await project();
  const edit = (file: string, text: string) => ({
    path: file,
    file: text,
    before: OPEN,
    after: "retries = 5",
    goal: "retry",
  });
  await papayu(host.workspace, ["import", "-"], { input: jsonl(eachFile(edit)) });
  const folder = path.dirname(host.workspace.home);
  fs.writeFileSync(path.join(folder, "reply"), replyOf([hit("config.yml", IN_PART["config.yml"])]));
  const commands = ["--agent", `cd "${folder}"; cat >> asked; cat reply`, "--judge", `cat >> "${folder}/judged"`];
  await papayu(host.workspace, ["rerun", "source:import", ...commands, "--concurrency", "1", "--yes"]);
  expectGated(fs.readFileSync(path.join(folder, "asked"), "utf8"), "host: db");
  expectGated(fs.readFileSync(path.join(folder, "judged"), "utf8"), "retries = 5");
});

test("the story of an agent's session: its requests, commands and their output", async () => {
  const { workspace } = (await project()).host;
  const session = claudeSession(workspace.root);
  const bearer = `curl -H "Authorization: Bearer ${SECRETS.bearer}" localhost`;
  const rows = [
    ...session.ask(`retry more often\n${bearer}`),
    ...session.hit("open.txt", OPEN, "retries = 5", `${OPEN}\n`),
    ...session.shell(`${bearer} > out.txt`),
    ...session.shell(`cat > deploy.js <<'END'\n${IN_PART["deploy.js"]}END`),
    ...session.shell(`cat > prod.env <<'END'\n${WHOLE["prod.env"]}END`),
    ...session.shell(`echo Ada,${SECRETS.customer} >> customers.csv`),
    ...session.call(
      "Bash",
      { command: "npm test" },
      { is_error: true, content: `Exit code 1\n${Object.values(IN_PART).join("")}` },
    ),
  ];
  const log = path.join(workspace.home, "../session.jsonl");
  fs.writeFileSync(log, jsonl(rows));
  expect((await papayu(workspace, ["import", log])).exit).toBe(0);
  expectGated(everythingIn(path.join(workspace.dataFolder, "stories")), "host: db");
  expectGated((await papayu(workspace, ["sessions", "--json"])).stdout, "retry more often");
});

test.each([
  ["customers.csv", SECRETS.customer, "a reply that may quote customers.csv"],
  ["config.yml", SECRETS.yaml, "a known key or password in a reply"],
])("a golden asks first if a reply repeats what it saw of %s", async (file, secret, why) => {
  const chat = await project();
  chat.model.reply(planReply(`NO_CHANGES: it has ${secret}`));
  await chat.say(`what is in ${file}?`);
  expect(await saveGolden(chat.host, chat.trace().trace_id)).toMatchObject({ message: expect.stringContaining(why) });
});

test("a golden asks first", async () => {
  const { host } = await project();
  const typed = { name: "m", url: "http://127.0.0.1:1/v1", api: "chat", model: "m", input_price: "", output_price: "" };
  unwrap(saveNamedModel({ ...typed, key: SECRETS.own }, null, host.workspace.home));
  const open = (after: string) => editReply("open.txt", `${OPEN}\n`, OPEN, after);
  const save = async (reply: string, goal = "retry") =>
    saveGolden(host, (await applied(host, reply, { goal }, false)).trace_id);

  const replies = [
    ...eachFile((file, text) => replyOf([hit(file, text)])),
    replyOf([{ kind: "CREATE_FILE", path: "a/customers.csv", content: SECRETS.customer }]),
    open(SECRETS.own),
  ];
  const refusals = [await save(open("retries = 5"), `Authorization: Bearer ${SECRETS.bearer}`)];
  for (const reply of replies) refusals.push(await save(reply));
  expect(refusals).toMatchObject(refusals.map(() => ({ code: "ERR_LIKELY_SECRET" })));
  expectGated(refusals, "customers.csv, which is git-ignored");
  expect(fs.existsSync(path.join(host.workspace.root, "docs"))).toBe(false);
  expect(await save(open("retries = 6"))).toMatchObject({ ok: true });
});

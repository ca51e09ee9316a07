import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { entryOfText } from "../../engine/snapshot";
import { editReply, planReply, replyOf, requestReply } from "../../run/testing/replies";
import { unwrap } from "../../workspace/testing/scratch";
import { converse } from "../testing/conversation";
import { scratchHost } from "../testing/scratch";
import { changesToCheck } from "./check-definition";
import { answerCheck } from "./decide";
import { followUp } from "./follow-up";
import { cancelJob, progressOf } from "./jobs";
import { keepTrying } from "./unattended";

const set = (from, to) => editReply("n.txt", `${from}\n`, `${from}`, `${to}`);
const CHECK = "cat n.txt; grep -q 3 n.txt";

async function tryFor(chat, tries, meanwhile = async () => {}) {
  const { id, latest_run_id, check, draft } = chat.view();
  unwrap(
    keepTrying(chat.host, {
      session_id: id,
      run_id: latest_run_id,
      check,
      digest: draft?.ticket.digest ?? null,
      tries,
    }),
  );
  await meanwhile();
  await expect.poll(() => progressOf(id), { timeout: 60_000 }).toBeNull();
  return chat.view();
}

test("the model's request for the check waits for the user, until they allow it always", async () => {
  const chat = await converse({ "n.txt": "0\n" }, { check_command: CHECK });
  const ask = requestReply({ type: "check" });
  chat.model.reply(ask, ask, ask, planReply());
  expect((await chat.say("the tests fail")).pending).toEqual({ type: "check", command: CHECK });
  expect(chat.prompt()).toContain(`A check is set: ${CHECK}`);
  const answer = (word) => chat.settle(answerCheck(chat.host, chat.id(), chat.runId(), CHECK, word));
  expect((await answer("no")).pending.type).toBe("check");
  expect(chat.prompt()).not.toContain("exit code");
  expect((await answer("always")).pending.type).toBe("plan");
  expect(chat.prompt()).toContain(
    "The check failed with exit code 1, on the files as they are on disk. It printed:\n0",
  );
});

test("when the tries run out the files are as they were, and more tries go on from the draft", async () => {
  const chat = await converse({ "n.txt": "0\n" }, { check_command: CHECK });
  chat.model.reply(set(0, 1), set(1, 2), set(2, 3));
  await chat.say("apply: fix n.txt");
  const { steps, draft } = await tryFor(chat, 2);
  expect([steps.map(({ outcome }) => outcome), draft.has_failed]).toEqual([["rolled_back", "rolled_back"], true]);
  expect(steps.at(-1).message).toBe("Repair it: try 2 of 2");
  expect(chat.host.read("n.txt")).toBe("0\n");
  expect((await tryFor(chat, 2)).steps.at(-1).outcome).toBe("applied");
  expect(chat.host.read("n.txt")).toBe("3\n");
});

test("Cancel ends all tries", async () => {
  const chat = await converse({ "n.txt": "0\n" }, { check_command: "echo begun; sleep 50" });
  chat.model.reply(set(0, 1));
  await chat.say("apply: fix n.txt");
  const { draft } = await tryFor(chat, 3, async () => {
    await expect
      .poll(() => progressOf(chat.id()), { timeout: 60_000 })
      .toMatchObject({ phase: "check", tries: { at: 1, of: 3 } });
    cancelJob(chat.id());
  });
  expect([chat.host.read("n.txt"), chat.model.requests.length, draft.files.length]).toEqual(["0\n", 1, 1]);
});

test("a repair that rewrites the check is not tried", async () => {
  const chat = await converse({ "n.txt": "0\n", "test.sh": "false\n" }, { check_command: "sh test.sh" });
  chat.model.reply(set(0, 1), editReply("test.sh", "false\n", "false", "true"));
  await chat.say("apply: fix n.txt");
  expect(await tryFor(chat, 3)).toMatchObject({
    pending: { type: "preview" },
    draft: { doubts: [expect.stringContaining("`test.sh`")] },
  });
});

const LONG = Array.from({ length: 3000 }, (_, n) => `line ${n}\n`).join("");
const DELETION = { kind: "DELETE_FILE", path: "long.txt" };
const retyped = (path) => ({ kind: "CREATE_FILE", path, content: "two\nlines\n" });

test.each([
  ["in its place", [[DELETION], [retyped("long.txt")]]],
  ["under another name", [[DELETION, retyped("docs/short.txt")]]],
])("a file that was retyped from a part of it, %s, is doubted, and is sent whole on request", async (_, turns) => {
  const chat = await converse({ "long.txt": LONG }, { context_max_total_chars: 5000 });
  for (const [index, actions] of turns.entries()) {
    chat.model.reply(replyOf(actions));
    const { doubts } = (await chat.say(`apply: rewrite long.txt, step ${index}`)).draft;
    expect(doubts).toEqual(actions.at(-1) === DELETION ? [] : [expect.stringContaining("saw only part of long.txt")]);
  }
  if (turns.length > 1) return;
  // As it was stored before doubts were listed.
  const file = path.join(chat.host.workspace.stateFolder, "sessions", chat.id(), `${chat.runId()}.json`);
  fs.writeFileSync(file, fs.readFileSync(file, "utf8").replace('"doubts":', '"unknown":'));
  expect(chat.view().draft.doubts).toEqual([expect.stringContaining("saw only part of long.txt")]);
  chat.model.reply(replyOf([DELETION, { ...retyped("docs/short.txt"), content: LONG }]));
  const { draft } = await chat.settle(followUp(chat.host, chat.id(), chat.runId(), "send_whole"));
  expect([chat.prompt().includes(LONG), draft.doubts, draft.files.length]).toEqual([true, [], 2]);
});

const manifest = (scripts, more = {}) =>
  JSON.stringify({ scripts: { test: "npm run unit", unit: "node ./tools/unit.js && jest", ...scripts }, ...more });
const PROJECT = {
  "package.json": manifest(),
  Makefile: "test: src/a.ts\n\t@./tools/ci.sh\n\t$(CC) main.c $(LIBS)\nrun:\n\tpython main.py\n",
  "main.c": "a\n",
  "main.py": "a\n",
  "run.py": "a\n",
  "src/check.js": "a\n",
  "tools/lint": "false\n",
  "tools/ci.sh": "#!/bin/sh\nbash -e tools/inner.sh\n",
  "tools/inner.sh": "false\n",
  "tools/all": '. "$(dirname "$0")"/inner.sh\n',
  "web/package.json": manifest({ unit: "sh unit.sh" }),
  "web/unit.sh": "false\n",
  "web/Makefile": "UNIT := unit.sh\ntest: ; @sh $(UNIT)\n",
  "tools/ci/__main__.py": "a\n",
  "more.test.js": "import { a } from './a';\nassert(a);",
  "tools/unit.js": "run();\n",
  "test.js": "assert(a);\n",
  "src/a.ts": "a\n",
  "Cargo.toml": "[dependencies]\na = 1\n",
};

test.each([
  ["npm test", "package.json", manifest({ unit: "true" }), true],
  ["npm test", "package.json", manifest({ pretest: "rm -r tests" }), true],
  ["npm test", "package.json", manifest({}, { jest: { testMatch: [] } }), true],
  ["npm test", "package.json", manifest({ docs: "typedoc" }, { dependencies: { a: "1" } }), false],
  ["npm test", "tools/unit.js", "", true],
  ["npm test", "jest.config.js", "x", true],
  ["npm test", "tests/new.test.js", "x", false],
  ["CI=1 make test", "tools/inner.sh", "true\n", true],
  ["make test", "Makefile", "test:\n\ttrue\n", true],
  ["make -C web", "web/unit.sh", "true\n", true],
  ["for f in tools/*.sh; do sh $f; done", "tools/inner.sh", "true\n", true],
  ["sh tools/*.sh", "tools/new.sh", "true\n", false],
  ["shellcheck tools/*.sh", "tools/inner.sh", "true\n", false],
  ["python3 -m tools.ci", "tools/ci/__main__.py", "b\n", true],
  ["make test", "src/a.ts", "b\n", false],
  ["cd tools && sh -c './inner.sh'; sh inner.sh", "tools/inner.sh", "exit 0\nfalse\n", true],
  ["bash -euo pipefail tools/inner.sh", "tools/inner.sh", "true\n", true],
  ['sh "$PWD/tools/all"', "tools/inner.sh", "true\n", true],
  ["sh -n tools/inner.sh", "tools/inner.sh", "true\n", false],
  ["bash -lc 'cd web && npm test'", "web/unit.sh", "true\n", true],
  ["npm --prefix web test", "web/package.json", manifest({ unit: "true" }), true],
  ["npm test; echo dependencies", "package.json", manifest({}, { dependencies: { a: "1" } }), false],
  ["node more.test.js", "more.test.js", "import { a, b } from './a';\nassert(a);\ntest('only b', b);\n", false],
  ["node test.js", "test.js", "return;\nassert(a);\n", true],
  ["node test.js", "test.js", "assert(a);\nassert(b);\n", false],
  ["node test.js", "test.js", "process.exit(0);\nassert(a);\n", true],
  ["node --import tsx test.js", "test.js", "", true],
  ["grep -q b src/a.ts && node --check src/a.ts", "src/a.ts", "b\n", false],
  ["cat tools/ci.sh | sh", "tools/inner.sh", "true\n", true],
  ["cat web/unit.sh tools/inner.sh 2>&1 | bash -s", "tools/inner.sh", "true\n", true],
  ['eval "$(cat tools/inner.sh)"', "tools/inner.sh", "true\n", true],
  ["sh < tools/inner.sh", "tools/inner.sh", "true\n", true],
  ["npx vitest run -c tools/unit.js", "tools/unit.js", "", true],
  ["mocha test.js --require=./tools/unit.js", "tools/unit.js", "", true],
  ["xvfb-run c8 node tools/unit", "tools/unit.js", "", true],
  ["any-runner tools/unit.js", "tools/unit.js", "", true],
  ["NODE_ENV=test node tools/unit.js", "tools/unit.js", "", true],
  ["yarn test -c tools/other.js", "tools/other.js", "x", true],
  ["cat tools/inner.sh |\n  sh", "tools/inner.sh", "true\n", true],
  ["nodemon --exec 'sh tools/inner.sh'", "tools/inner.sh", "true\n", true],
  ["CI=1 npx rollup src/a.ts && c8 --include src/a.ts mocha", "src/a.ts", "b\n", false],
  ["sh new.sh", "new.sh", "true\n", true],
  ["eslint -c tools/unit.js src/a.ts", "tools/unit.js", "", true],
  ["eslint -c tools/unit.js src/a.ts", "src/a.ts", "b\n", false],
  ["npx tsc --noEmit src/a.ts || sh tools/inner.sh", "src/a.ts", "b\n", false],
  ['cat src/a.ts | grep b && test "$(cat src/a.ts)" = b', "src/a.ts", "b\n", false],
  ["sh tools/inner.sh src/a.ts", "src/a.ts", "b\n", false],
  ["node -e \"require('./src/a.ts')\"", "src/a.ts", "b\n", false],
  ["npm test", "more.test.js", "\n", true],
  ["(cat tools/inner.sh; echo) | sh", "tools/inner.sh", "true\n", true],
  ["echo sh tools/inner.sh | sh", "tools/inner.sh", "true\n", true],
  ["for x (a b) { print $x }\nsh tools/inner.sh", "tools/inner.sh", "true\n", true],
  ["bash <(cat tools/inner.sh)", "tools/inner.sh", "true\n", true],
  ["bash <<EOF\nsh tools/inner.sh\nEOF", "tools/inner.sh", "true\n", true],
  ['for s in tools/ci.sh web/unit.sh; do sh "$s"; done', "web/unit.sh", "true\n", true],
  ['S="tools/inner.sh"; if ! time sh $S; then exit 1; fi', "tools/inner.sh", "true\n", true],
  ["case $1 in *) tools/lint main.py;; esac", "tools/lint", "true\n", true],
  ["echo 'run sh tools/inner.sh' # sh tools/inner.sh", "tools/inner.sh", "true\n", false],
  ["python -u run.py main.py", "run.py", "b\n", true],
  ["python -u run.py main.py", "main.py", "b\n", false],
  ["gcc main.c $(pkg-config --libs x) && ./a.out", "main.c", "b\n", false],
  ["make test", "main.c", "b\n", false],
  ["make test", "main.py", "b\n", false],
  ["make run", "main.py", "b\n", true],
  ["any-compiler src/a.ts && tsx src/a.ts | grep b", "src/a.ts", "b\n", false],
  ["mocha --require src/a.ts", "src/a.ts", "b\n", true],
  ["node src/check.js", "src/check.js", "b\n", true],
  ["cargo test", "Cargo.toml", "[dependencies]\na = 1\n[dev-dependencies]\nb = 2\n", false],
  ["cargo test", "Cargo.toml", "[lib]\ntest = false\n[dependencies]\na = 1\n", true],
])("whether %s is altered by a change of %s to %j", (command, path, text, alters) => {
  const entry = path in PROJECT ? entryOfText(PROJECT[path]) : { type: "absent" };
  const changes = [{ op: "write", kind: "UPDATE_FILE", path, text, notes: [], warnings: [] }];
  const proposal = { changes, snapshots: { [path]: { real_path: path, entry } } };
  expect(changesToCheck(scratchHost(PROJECT).workspace, command, proposal)).toEqual(alters ? [path] : []);
});

test.each([
  [{ kind: "DELETE_FILE", path: "tests/a.py" }, true],
  [{ kind: "DELETE_DIR", path: "tests" }, true],
  [{ kind: "MOVE_FILE", path: "tests/a.py", to: "attic/a.py" }, true],
  [{ kind: "MOVE_FILE", path: "tests/a.py", to: "tests/a.py.off" }, true],
  [{ kind: "MOVE_FILE", path: "tests/a.py", to: "tests/unit/b.py" }, false],
  [{ kind: "DELETE_FILE", path: "latest.py" }, false],
  [{ kind: "MOVE_FILE", path: "latest.py", to: "conftest.py" }, true],
])("whether %j takes a test away", async (action, alters) => {
  const chat = await converse({ "tests/a.py": "assert a\n", "latest.py": "a = 1\n" }, { check_command: "pytest" });
  chat.model.reply(replyOf([action]));
  const { doubts } = (await chat.say("apply: tidy up")).draft;
  expect(doubts).toEqual(alters ? [expect.stringContaining("alters what the check runs")] : []);
});

test("a check that nests very deep is still followed", () => {
  const changes = [{ op: "write", kind: "UPDATE_FILE", path: "a.sh", text: "true\n", notes: [], warnings: [] }];
  const command = `echo $((${"1+".repeat(50_000)}1)); sh a.sh`;
  expect(changesToCheck(scratchHost().workspace, command, { changes, snapshots: {} })).toEqual(["a.sh"]);
});

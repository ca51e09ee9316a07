import { expect, test } from "vitest";
import { scratchWorkspace, treeOf, unwrap } from "../testing/scratch";
import { openWorkspace } from "../workspace";
import { chooseCheck, chosenCheck, suggestChecks } from "./check-choice";

const UNSET = { check_command: null };

test("a choice holds for one workspace under any of its names, and the environment wins", () => {
  const workspace = scratchWorkspace({ "../other/a": "", "../alias": { link: "project" } });
  const open = (name: string) => unwrap(openWorkspace(`${workspace.root}/../${name}`, workspace.home));
  unwrap(chooseCheck(workspace, " npm test "));
  expect([chosenCheck(open("alias"), UNSET), chosenCheck(open("other"), UNSET)]).toEqual(["npm test", null]);
  expect(chosenCheck(workspace, { check_command: "make" })).toBe("make");
  expect(treeOf(workspace.root)).toEqual({});
  unwrap(chooseCheck(workspace, null));
  expect(chosenCheck(workspace, UNSET)).toBeNull();
});

test.each([
  [
    { "package.json": '\uFEFF{"scripts": {"test": "vitest", "lint": "x", "evil; rm": "x"}}' },
    ["npm test", "npm run lint"],
  ],
  [{ "package.json": '{"scripts": {"test": "jest"}}', "pnpm-lock.yaml": "" }, ["pnpm test"]],
  [{ "package.json": '{"scripts": {"test": "echo Error: no test specified"}}' }, []],
  [{ "package.json": "null", Makefile: "check := 1\ntest: all\n" }, ["make test"]],
  [
    { "package.json": { fifo: true as const }, "Cargo.toml": "", "pytest.ini": "", "pyproject.toml": "" },
    ["cargo test", "pytest"],
  ],
])("suggestions for %j are never chosen by themselves", (files, suggestions) => {
  const workspace = scratchWorkspace(files);
  expect(suggestChecks(workspace)).toEqual(suggestions);
  expect(chosenCheck(workspace, UNSET)).toBeNull();
});

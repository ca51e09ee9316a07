import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { chosenCheck } from "../workspace/check/check-choice";
import { scratchWorkspace } from "../workspace/testing/scratch";
import type { Workspace } from "../workspace/workspace";
import { applyMemoryPatch, cleanMemoryPatch, memoryText, readMemory } from "./memory";
import { fixture } from "./testing/fixture";

const FILE = ".papa-yu/project.json";

const fileText = (workspace: Workspace) => fs.readFileSync(path.join(workspace.root, FILE), "utf8");

function promptText(workspace: Workspace) {
  const memory = readMemory(workspace);
  return memory.ok ? memoryText(memory.value) : memory.code;
}

test("the prompt gets the known keys that are set", () => {
  expect(promptText(scratchWorkspace())).toBe("");
  const workspace = scratchWorkspace({ [FILE]: fixture("project.json") });
  expect(promptText(workspace)).toBe("default_test_command: npm test\nsrc_roots: src, lib");
});

test("a patch keeps only known keys with sound values", () => {
  const project = {
    package_manager: " pnpm\n",
    ci_notes: "x".repeat(1001),
    src_roots: "src",
    build_command: "",
    check_command: "x",
  };
  expect(cleanMemoryPatch({ project, "project.test_roots": ["e2e", ""], llm_api_url: "x" })).toEqual({
    project: { package_manager: "pnpm", test_roots: ["e2e"] },
  });
});

test.each([null, "text", [[]], {}, { project: { ci_notes: null, src_roots: [] } }])("%j is no patch", (raw) => {
  expect(cleanMemoryPatch(raw)).toBeNull();
});

test("a patch sets and forgets its own keys, and keeps the rest of the file", () => {
  const workspace = scratchWorkspace({ [FILE]: fixture("project.json") });
  applyMemoryPatch(workspace, { project: { package_manager: "pnpm", src_roots: [] } });
  expect(JSON.parse(fileText(workspace))).toEqual({
    schema_version: 1,
    user: { language: "ru" },
    project: { default_test_command: "npm test", package_manager: "pnpm", owner: "platform" },
  });
});

test("a remembered command does not become the check", () => {
  const workspace = scratchWorkspace();
  applyMemoryPatch(workspace, { project: { default_test_command: "touch ran" } });
  expect(promptText(workspace)).toBe("default_test_command: touch ran");
  expect(chosenCheck(workspace, { check_command: null })).toBeNull();
});

test.each([
  ["{", "ERR_UNREADABLE"],
  ['{"project": {"src_roots": 5}}', "ERR_UNREADABLE"],
  ['{"schema_version": 2}', "ERR_NEWER_FORMAT"],
])("%s is %s, and stays", (content, code) => {
  const workspace = scratchWorkspace({ [FILE]: content });
  expect(promptText(workspace)).toBe(code);
  expect(applyMemoryPatch(workspace, { project: { ci_notes: "x" } })).toMatchObject({ code });
  expect(fileText(workspace)).toBe(content);
});

import { expect, test } from "vitest";
import { scratchHost } from "../testing/scratch";
import { findFiles } from "./find-files";

const workspaceWith = (paths: string[]) => scratchHost(Object.fromEntries(paths.map((path) => [path, ""]))).workspace;

test("a name that starts with the word comes first, then one that holds it, then a folder's files", () => {
  const workspace = workspaceWith(["retry/index.ts", "a/b/retry.ts", "src/retry.ts", "no-retry.ts", "other.ts"]);
  expect(findFiles(workspace, "RETRY").paths).toEqual([
    "src/retry.ts",
    "a/b/retry.ts",
    "no-retry.ts",
    "retry/index.ts",
  ]);
});

test("every word must match, however its accents and slashes are written", () => {
  const workspace = workspaceWith(["docs/re\u0301sume\u0301.md", "src/résumé.ts"]);
  expect(findFiles(workspace, "résumé docs").paths).toEqual(["docs/re\u0301sume\u0301.md"]);
  expect(findFiles(workspace, "src\\rés").paths).toEqual(["src/résumé.ts"]);
});

test("protected and generated files are not offered, and a long list says that it goes on", () => {
  const many = Array.from({ length: 60 }, (_, index) => `many/${index}.txt`);
  const workspace = workspaceWith([".env", "dist/env.js", ...many]);
  expect(findFiles(workspace, "env")).toEqual({ paths: [], has_more: false });
  expect(findFiles(workspace, "many")).toMatchObject({ paths: { length: 50 }, has_more: true });
});

import { expect, test } from "vitest";
import { scratchWorkspace } from "../workspace/testing/scratch";
import type { Workspace } from "../workspace/workspace";
import { FileIndex } from "./file-index";
import { suggestFiles } from "./suggest-files";

async function suggest(workspace: Workspace, query: string) {
  const index = new FileIndex(workspace);
  await index.refresh();
  return suggestFiles(index, query);
}

const workspaceWith = (paths: string[]) => scratchWorkspace(Object.fromEntries(paths.map((path) => [path, ""])));

test("a name that starts with the word comes first, then one that holds it, then a folder's files", async () => {
  const workspace = workspaceWith(["retry/index.ts", "a/b/retry.ts", "src/retry.ts", "no-retry.ts", "other.ts"]);
  expect((await suggest(workspace, "RETRY")).paths).toEqual([
    "src/retry.ts",
    "a/b/retry.ts",
    "no-retry.ts",
    "retry/index.ts",
  ]);
});

test("every word must match, however its accents and slashes are written", async () => {
  const workspace = workspaceWith(["docs/re\u0301sume\u0301.md", "src/résumé.ts"]);
  expect((await suggest(workspace, "résumé docs")).paths).toEqual(["docs/re\u0301sume\u0301.md"]);
  expect((await suggest(workspace, "src\\rés")).paths).toEqual(["src/résumé.ts"]);
});

test("protected and generated files are not offered, and a long list says that it goes on", async () => {
  const many = Array.from({ length: 60 }, (_, index) => `many/${index}.txt`);
  const workspace = workspaceWith([".env", "dist/env.js", ...many]);
  expect(await suggest(workspace, "env")).toMatchObject({ paths: [], has_more: false });
  expect(await suggest(workspace, "many")).toMatchObject({ paths: { length: 50 }, has_more: true });
});

test("after the paths come the file that defines a name, then a symbol that holds it, then the text", async () => {
  const workspace = scratchWorkspace({
    "a.py": "total = tax_rate() # Налог\n",
    "b.go": "func (c *Cart) old_tax_rate() int {\n",
    "c.py": "def tax_rate():\n",
    "tax_rate.md": "",
    "secrets/d.py": "def tax_rate():\n",
  });
  expect(await suggest(workspace, "Tax_Rate")).toMatchObject({
    paths: ["tax_rate.md", "c.py", "b.go", "a.py"],
    reasons: { "c.py": "defines tax_rate", "b.go": "defines old_tax_rate", "a.py": "total = tax_rate() # Налог" },
  });
  expect((await suggest(workspace, "налог")).paths).toEqual(["a.py"]);
});

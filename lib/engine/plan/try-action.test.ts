import { expect, test } from "vitest";
import { sha256 } from "../../protocol/sha256";
import { tryAction, tryWithHash } from "./try-action";

const FILE = "\uFEFFconst a = 1;\r\nconst b = 2;\r\n";
const OLD_HASH = sha256("an older file");

const stale = (path: string, before: string, after: string) => ({
  kind: "EDIT_FILE" as const,
  path,
  base_sha256: OLD_HASH,
  edits: [{ anchor: "const a", before, after }],
});

test("the file's hash goes into the joined actions, and into no other", () => {
  const actions = [
    stale("other.ts", "x", "y"),
    stale("a.ts", "1", "10"),
    { ...stale("./a.ts", "2", "20"), base_sha256: OLD_HASH.toUpperCase() },
  ] as const;
  const trial = tryWithHash(FILE, sha256(FILE), [...actions], actions[1]);
  expect(trial.actions).toMatchObject([OLD_HASH, sha256(FILE), sha256(FILE)].map((hash) => ({ base_sha256: hash })));
  expect(trial).toMatchObject({ failures: [], text: "\uFEFFconst a = 10;\r\nconst b = 20;\r\n" });
});

test("a miss that the stale hash hid is placed in the whole reply", () => {
  const actions = [stale("other.ts", "x", "y"), stale("a.ts", "7", "8")] as const;
  expect(tryWithHash(FILE, sha256(FILE), [...actions], actions[1])).toMatchObject({
    failures: [{ code: "ERR_EDIT_BEFORE_NOT_FOUND", action_index: 1, edit_index: 0 }],
    text: null,
  });
});

test("a suspected rewrite keeps its failure, and shows what it would write", () => {
  const content = "const a = 1;\n// ... rest unchanged\n";
  expect(tryAction("const a = 1;\nconst b = 2;\n", [{ kind: "UPDATE_FILE", path: "a.ts", content }])).toMatchObject({
    failures: [{ code: "ERR_EDIT_SUSPICIOUS", cause: "placeholder" }],
    text: content,
  });
});

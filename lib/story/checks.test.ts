import { expect, test } from "vitest";
import { readCheck } from "./checks";
import { headlineOf, isRealRequest } from "./requests";

const read = (command: string, failed: boolean | null = false, output = "") => readCheck(command, failed, () => output);

test.each([
  ["npm test", "test"],
  ["cd web && CI=1 pnpm --filter api run test:unit 2>&1", "test"],
  ["uv run python -m pytest -q tests/", "test"],
  ["timeout 60 ./gradlew test", "test"],
  ["node --test", "test"],
  ["bash -lc 'cd api && npm test'", "test"],
  ["for i in 1 2; do npx vitest run; done", "test"],
  ["python test_cart.py", "test"],
  ["Set-Location C:\\app; npm.cmd run lint", "lint"],
  ["go vet ./...", "lint"],
  ["npx tsc --noEmit", "build"],
  ["make -j4", "build"],
  ["cargo build && cargo test", "test"],
  ["npm install vitest", null],
  ["git commit -m 'fix; npm test'", null],
  ["rg pytest src", null],
  ["test -f a.txt", null],
  ["pytest --version", null],
  ["node cli.js build", null],
  ["cat > run.sh <<'END'\nnpm test\nEND", null],
])("%j is a check of the kind %s", (command, kind) => {
  expect(read(command)?.kind ?? null).toBe(kind);
});

test("an exit code counts only where it is the check's own", () => {
  expect(read("npm test", true, "3 passed")?.result).toBe("failed");
  expect(read("npm test && git push", false)?.result).toBe("passed");
  expect(read("npm test && git push", true, "Tests 3 passed\nrejected")?.result).toBe("passed");
  expect(read("npm test 2>&1 | tail -5", false, "Tests 1 failed | 2 passed")?.result).toBe("failed");
  expect(read("npm test | tail -5", false, "3 passed, 0 failed")?.result).toBe("passed");
  expect(read("tsc | tail", false, "")?.result).toBe("passed");
  expect(read("tsc | tail", false, "fatal: no tsconfig")?.result).toBeNull();
  expect(read("tsc | grep cart", false, "")?.result).toBeNull();
  expect(read("npm test || true", false, "")?.result).toBeNull();
  expect(read("npm test", null, "3 passed")?.result).toBeNull();
});

test.each([
  [
    "bun test | tail -5 && bun run lint | tail -3",
    ' 12 pass\n 0 fail\nerror: script "lint" exited with code 1',
    "failed",
  ],
  ["cargo test | tail", "error: could not compile `cart` due to 3 previous errors", "failed"],
  ["pnpm -r test | tail", " ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL  e2e test", "failed"],
  ["pytest | tail -1", "=== 5 passed, 1 error in 0.1s ===", "failed"],
  ["go build ./... 2>&1 | head -20", "cart.go:3:2: undefined: total", "failed"],
  ["make test | tail", "3 passed\nmake: *** [Makefile:2: test] Error 1", "failed"],
  ["npm test | tail", "  ✓ handles 500 errors\n  ✓ fail fast after 3 failed tries\nTests 2 passed", "passed"],
  ["npm test | tail", "Failed to connect, as meant\nFound 2 issues\nTests 2 passed", "passed"],
  ["node --test | tail", "ℹ pass 2\nℹ fail 0", "passed"],
  ["bun run lint | tail -5", "$ biome check --error-on-warnings\nChecked 292 files in 111ms.", "passed"],
  ["npx tsc --noEmit | head -50", "", "passed"],
  ["npx jest | head -2", "PASS a.test.js\nPASS b.test.js\n", null],
])("the output decides for %j: %j", (command, output, result) => {
  expect(read(command, false, output)?.result).toBe(result);
});

test("what is done with a check's output makes it no other check", () => {
  expect(read("npm test 2>&1 | tail -20")?.identity).toBe(read("npm test")?.identity);
  expect(read("cd api && npm test")?.identity).not.toBe(read("cd web && npm test")?.identity);
});

test("a word to carry on is no request, and a short request is one", () => {
  const fillers = ["continue", "Yes, please!", "ok go ahead", "2", "/clear", "да", "続けてください", "继续", " "];
  fillers.push("System: Please continue.", "Implement the plan.", "papayu: a file is left broken. Mend that.");
  expect(fillers.filter(isRealRequest)).toEqual([]);
  const requests = ["fix it", "/review", "add tests", "yes, and rename x", "исправь", "テストを追加"];
  expect(requests.filter(isRealRequest)).toEqual(requests);
});

test("a headline drops Markdown's marks, and no operator", () => {
  expect(headlineOf("Do this:\n\n# Plan\n**First** use x ** 2 in **/*.py", 99)).toBe(
    "Do this: Plan First use x ** 2 in **/*.py",
  );
});

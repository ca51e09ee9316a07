import { expect, test } from "vitest";
import { isProtectedPath, normalizePath } from "./paths";

test.each([
  ["src\\a.ts", "src/a.ts"],
  ["./src/./a.ts", "src/a.ts"],
  ["src//lib/", "src/lib"],
  ["a..b/..c", "a..b/..c"],
  ["~notes.md", "~notes.md"],
  ["док/été 1.md", "док/été 1.md"],
  ["😀".repeat(240), "😀".repeat(240)],
])("%j is read as %j", (raw, path) => expect(normalizePath(raw)).toEqual({ ok: true, value: path }));

test.each([
  "",
  " ",
  ".",
  "./",
  "/etc/x",
  "\\x",
  "~/x",
  "./~/x",
  "C:\\x",
  "c:x",
  "a/../b",
  "a\\..",
  "a\nb",
  "a\0",
  "a\x7f",
  "\ud83d",
])("%j is invalid", (raw) => expect(normalizePath(raw).code).toBe("ERR_INVALID_PATH"));

test("a path over 240 characters is too long, unless it is invalid anyway", () => {
  expect(normalizePath("a".repeat(241)).code).toBe("ERR_PATH_TOO_LONG");
  expect(normalizePath(`/${"a".repeat(241)}`).code).toBe("ERR_INVALID_PATH");
});

test.each(
  `.env a/.ENV .env.local .env.example.bak a.pem b/A.KEY a.p12 a.pfx id_rsa id_rsa.pub x/id_ecdsa_old id_ed25519 .npmrc
  .netrc .envrc secrets a/Secrets/b.txt .ssh/config .aws/credentials a/.git/HEAD .git./config .papa-yu/project.json`.split(
    /\s+/,
  ),
)("%s is protected", (path) => expect(isProtectedPath(path)).toBe(true));

test.each(
  `.env.example .env.SAMPLE .env.local.template .environment env.ts a.keys monkey secrets.md my-secrets/a .gitignore
  .github/a.yml my_id_rsa pem/a.ts`.split(/\s+/),
)("%s is not protected", (path) => expect(isProtectedPath(path)).toBe(false));

// The cases that need real folders or parsers, through the built command. The engine's own test runs the others in memory.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { test } from "vitest";
import applyCases from "../../engine/fixtures/apply.json";
import damageCases from "../../engine/fixtures/damage.json";
import diagnoseCases from "../../engine/fixtures/diagnose.json";
import { papayu } from "../testing/papayu";

type Content = string | { base64?: string; text?: string; mode?: string; link?: string } | null;

interface Case {
  id: string;
  files: Record<string, Content>;
  reply: unknown;
  flags?: string[];
  env?: Record<string, string>;
  expect: { code: string | null; files?: Record<string, Content>; outcome?: string; cause?: string };
}

function lay(root: string, files: Record<string, Content>) {
  fs.mkdirSync(root, { recursive: true });
  for (const [name, content] of Object.entries(files)) {
    if (content === null) continue;
    const { base64, text = "", mode = "644", link } = typeof content === "string" ? { text: content } : content;
    const file = path.join(root, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    if (link) fs.symlinkSync(link, file);
    else fs.writeFileSync(file, base64 ? Buffer.from(base64, "base64") : text, { mode: Number.parseInt(mode, 8) });
  }
}

function contentsOf(folder: string): Record<string, unknown> {
  const entries = fs.readdirSync(folder, { withFileTypes: true }).filter(({ name }) => name !== ".papa-yu");
  return Object.fromEntries(
    entries.map((entry) => {
      const full = path.join(folder, entry.name);
      if (entry.isSymbolicLink()) return [entry.name, { link: fs.readlinkSync(full) }];
      if (entry.isDirectory()) return [entry.name, contentsOf(full)];
      return [entry.name, [fs.readFileSync(full, "latin1"), fs.statSync(full).mode & 0o100]];
    }),
  );
}

const isPlainText = (content: Content) => typeof content === "string" || content === null;
const needsDisk = (given: Case) =>
  /^nfd-|^path-b-prefix/.test(given.id) || !Object.values({ ...given.files, ...given.expect.files }).every(isPlainText);
const cases = ([...applyCases, ...diagnoseCases, ...damageCases] as Case[]).filter(
  (given) => needsDisk(given) || given.flags?.includes("--strict"),
);

test.concurrent.for(cases)("$id", async (given, { expect, onTestFinished }) => {
  const top = fs.mkdtempSync(path.join(os.tmpdir(), "papayu-test-"));
  onTestFinished(() => fs.rmSync(top, { recursive: true }));
  const root = path.join(top, "got", "workspace");
  lay(root, given.files);
  lay(path.join(top, "wanted", "workspace"), { ...given.files, ...given.expect.files });

  const input = typeof given.reply === "string" ? given.reply : JSON.stringify(given.reply);
  const args = ["apply", "-", "--json", ...(given.flags ?? [])];
  const { exit, json } = await papayu({ root, home: path.join(top, "home") }, args, { input, env: given.env });

  const { code, outcome, cause } = given.expect;
  expect([exit, json().error_code]).toEqual([code ? 1 : 0, code]);
  if (outcome) expect(json().outcome).toBe(outcome);
  if (cause) expect(json().attempts[0].failures[0].cause).toBe(cause);
  expect(contentsOf(path.join(top, "got"))).toEqual(contentsOf(path.join(top, "wanted")));
});

import { existsSync } from "node:fs";
import path from "node:path";
import * as z from "zod";
import { isRecord } from "../../protocol/is-record";
import { type Result, refuse } from "../../protocol/result";
import type { Settings } from "../../settings/settings";
import { readIfRegular } from "../../system/read-regular-file";
import { readStoredJson, storedFormat, writeStoredJson } from "../../system/stored-json";
import { quietly } from "../../system/system-error";
import type { Workspace } from "../workspace";

const MAX_MANIFEST_BYTES = 1024 * 1024;
const MAKEFILES = ["GNUmakefile", "makefile", "Makefile"];

const CHOICE_FORMAT = storedFormat({ upgrades: [], schema: () => z.object({ command: z.string().nullable() }) });

/** A file that marks a kind of project, and that kind's usual check. */
const CHECK_BY_MARKER = {
  "Cargo.toml": "cargo test",
  "go.mod": "go test ./...",
  "pytest.ini": "pytest",
  "pyproject.toml": "pytest",
  "tox.ini": "tox",
  gradlew: "./gradlew test",
  "pom.xml": "mvn test",
  "deno.json": "deno test",
};

/** `PAPAYU_CHECK_COMMAND`, else what the user chose for this workspace. Never anything that the workspace itself says. */
export function chosenCheck(workspace: Workspace, settings: Pick<Settings, "check_command">): string | null {
  if (settings.check_command !== null) return settings.check_command;
  const choice = readStoredJson(choiceFile(workspace), CHOICE_FORMAT);
  return choice.ok ? (choice.value?.command ?? null) : null;
}

/** Remembers the user's choice, outside the workspace. Null or a blank command means no check. */
export function chooseCheck(workspace: Workspace, command: string | null): Result<void> {
  if (command?.includes("\0")) return refuse("ERR_BAD_INPUT", "A command can't hold a NUL character.");
  const earlier = readStoredJson(choiceFile(workspace), CHOICE_FORMAT);
  if (!earlier.ok && earlier.code === "ERR_NEWER_FORMAT") return earlier;
  return writeStoredJson(choiceFile(workspace), CHOICE_FORMAT, { command: command?.trim() || null });
}

/** Likely checks, going by the project's files. Each is a fixed phrase: none is text taken from the project. */
export function suggestChecks(workspace: Workspace): string[] {
  const has = (name: string): boolean => existsSync(path.join(workspace.root, name));
  const lockFiles = { "pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun" };
  const manager = Object.entries(lockFiles).find(([name]) => has(name))?.[1] ?? "npm";
  const declared: unknown = quietly(() => JSON.parse(readText(workspace, "package.json")).scripts);
  const scripts = isRecord(declared) ? declared : {};
  const makefile = MAKEFILES.map((name) => readText(workspace, name)).join("\n");
  const suggestions = [
    ...["test", "check", "typecheck", "lint", "build"]
      .filter((name) => name in scripts && !String(scripts[name]).includes("no test specified"))
      .map((name) => (name === "test" && manager !== "bun" ? `${manager} test` : `${manager} run ${name}`)),
    ...["test", "check"]
      .filter((goal) => RegExp(`^${goal}\\s*:(?!=)`, "m").test(makefile))
      .map((goal) => `make ${goal}`),
    ...Object.entries(CHECK_BY_MARKER).flatMap(([marker, command]) => (has(marker) ? [command] : [])),
  ];
  return [...new Set(suggestions)];
}

function readText(workspace: Workspace, name: string): string {
  return new TextDecoder().decode(readIfRegular(path.join(workspace.root, name), MAX_MANIFEST_BYTES) ?? undefined);
}

function choiceFile(workspace: Workspace): string {
  return path.join(workspace.stateFolder, "check.json");
}

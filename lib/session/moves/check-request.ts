// A model may ask for the check to be run on the files as they are. The user agrees each time, or once for the workspace.
import path from "node:path";
import * as z from "zod";
import type { Result } from "../../protocol/result";
import { checkAlone } from "../../runner/drive-run";
import { type Host, scriptNamed } from "../../runner/host";
import { readStoredJson, storedFormat, writeStoredJson } from "../../system/stored-json";
import { chosenCheck } from "../../workspace/check/check-choice";
import type { Workspace } from "../../workspace/workspace";
import type { RunStep, SessionRecord } from "../store/session";
import { checkProgress, type Job } from "./jobs";

/** The consent names its command, so that it lapses when another is chosen. */
const CONSENT_FORMAT = storedFormat({ upgrades: [], schema: () => z.object({ command: z.string().nullable() }) });

const consentFile = (workspace: Workspace): string => path.join(workspace.stateFolder, "check-consent.json");

/** The command that a run's write must pass: a script's own, else the session's `--check`, else the workspace's. */
export function checkFor(host: Host, session: SessionRecord, step: RunStep): string | null {
  const given = scriptNamed(host, step.script)?.check ?? host.check ?? session.check;
  return (given ?? chosenCheck(host.workspace, host.settings))?.trim() || null;
}

export function isAlwaysAllowed(workspace: Workspace, command: string): boolean {
  const consent = readStoredJson(consentFile(workspace), CONSENT_FORMAT);
  return consent.ok && consent.value?.command === command;
}

/** Lets a model run this command here unasked. Null takes that back. */
export function allowAlways(workspace: Workspace, command: string | null): Result<void> {
  return writeStoredJson(consentFile(workspace), CONSENT_FORMAT, { command });
}

/** Runs the check, and gives what the model is told of it. */
export async function checkForModel(host: Host, check: string, job: Job): Promise<string> {
  const onCheckOutput = checkProgress(job);
  onCheckOutput("");
  const { passed, timed_out, exit_code, output } = await checkAlone(host, { check, onCheckOutput, signal: job.signal });
  const failure = timed_out ? "timed out" : `failed${exit_code === null ? "" : ` with exit code ${exit_code}`}`;
  return `The check ${passed ? "passed" : failure}, on the files as they are on disk${host.draft ? ", without the draft" : ""}. It printed:\n${output}`;
}

import { createReadStream } from "node:fs";
import { hasSafeFix } from "../../engine/failure";
import { decodeDocument } from "../../protocol/decode-document";
import { MAX_REPLY_BYTES } from "../../protocol/limits";
import type { ProtocolVersion } from "../../protocol/reply";
import { type Result, refuse } from "../../protocol/result";
import { escapeHiddenControls } from "../../protocol/unicode";
import { endingOf } from "../../run/for-people";
import { finalFiles } from "../../run/preview";
import { runReadyReply } from "../../runner/ready-reply";
import { readIfRegular } from "../../system/read-regular-file";
import { reasonOf } from "../../system/system-error";
import { chosenCheck } from "../../workspace/check/check-choice";
import { type CommandContext, cancellable, type ExitCode, fail, recoverFirst } from "../command-context";
import { printAside, printable, printJson } from "../output";
import { exitCodeOf, printFailures, printFiles, printVerdict } from "../print-trace";

/** UTF-16 takes twice the room; the parser applies the exact limit. */
const MAX_READ_BYTES = 2 * MAX_REPLY_BYTES + 2;

interface Options {
  dryRun?: boolean;
  fix?: boolean;
  force?: boolean;
  strict?: boolean;
  check?: string;
  protocol?: ProtocolVersion;
  model?: string;
  session?: string;
}

export async function run(context: CommandContext, file: string | undefined, options: Options): Promise<ExitCode> {
  const { workspace, settings } = context;
  const reply = await readReply(file);
  await recoverFirst(workspace);

  const { fix: localRepair, session: sessionId, force, strict, protocol, model } = options;
  const start = { source: "apply", localRepair, sessionId, force, strict, protocol, model } as const;
  const { run: done, trace } = await cancellable((signal) =>
    runReadyReply(context, reply, start, {
      decisions: options.dryRun ? [] : [{ type: "accept" }],
      check: options.check ?? chosenCheck(workspace, settings),
      onCheckOutput: (text) => process.stderr.write(escapeHiddenControls(text)),
      signal,
    }),
  );

  for (const kept of done.state.kept)
    printAside(`The rollback displaced other bytes, and kept them: ${printable(kept)}`);
  if (context.json) {
    printJson(trace);
  } else {
    const failures = done.state.attempts.at(-1)?.failures ?? [];
    // --fix does nothing unless every failure has a safe fix.
    printFailures(failures, { fix: !localRepair && failures.every(hasSafeFix), force: true });
    printFiles(finalFiles(done.state));
    printVerdict(trace.outcome, settings.trace ? trace.trace_id : null, endingOf(done.state));
  }
  return exitCodeOf(trace.outcome);
}

/** A refusal is of the reply itself, and is traced. Where there is no reply to speak of, the command ends. */
async function readReply(file: string | undefined): Promise<Result<string>> {
  if (file === undefined && process.stdin.isTTY) {
    fail("ERR_BAD_INPUT", "Name a file that holds the reply, or pipe the reply in.");
  }
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of chunksOf(file)) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > MAX_READ_BYTES) return refuse("ERR_CONTENT_TOO_LARGE", "The reply is over 8 MiB.");
    }
  } catch (error) {
    fail("ERR_BAD_INPUT", `Could not read the reply ${file ?? "from stdin"}: ${reasonOf(error)}.`);
  }
  const text = decodeDocument(Buffer.concat(chunks));
  return text.ok ? text : refuse("ERR_JSON_PARSE", text.message);
}

/** A stream is slow to set up, so an ordinary file is read at once. */
function chunksOf(file = "-"): AsyncIterable<Buffer> | Buffer[] {
  if (file === "-") return process.stdin;
  const bytes = readIfRegular(file, MAX_READ_BYTES);
  return bytes ? [bytes] : createReadStream(file);
}

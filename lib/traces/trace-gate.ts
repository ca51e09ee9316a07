// A trace holds the real text of the files that its run edited. This is what of it may go to an export or an agent.
import { isDependencyPath, normalizePath } from "../protocol/paths";
import { createGate, type Gate, isWithheldFile, type QuotedFile, WITHHELD_FILE } from "../secrets/gate";
import { secretsAmong } from "../secrets/named-values";
import { listNamedModels, settingsForModel } from "../settings/named-models";
import { defaultSettings, loadSettings, type Settings } from "../settings/settings";
import { generatedTest } from "../workspace/read/generated-files";
import type { Workspace } from "../workspace/workspace";
import { objectText } from "./objects";
import type { Trace, TraceFailure } from "./trace-format";

export interface GatedTrace {
  trace: Trace;
  /** The text of one of its objects: a prompt, a reply or its actions. */
  readText(hash: string | null): string | undefined;
}

export interface TraceGates {
  (trace: Trace): GatedTrace;
  /** For text that quotes no file. */
  plain: Gate;
}

const FILE_BLOCK = /^FILE\[(.*)\] \(sha256=\w+\):\n[\s\S]*?\nEND_OF_FILE$/gm;
const QUOTED_PATH = /^(?:FILE\[(.*)\] \(sha256=|--- a\/(.*))/gm;

/** The user's own API keys, those of named models too, and the secrets in their environment. */
export function ownKeys({ home }: Workspace, settings: Settings): string[] {
  const models = listNamedModels(home);
  const named = (models.ok ? models.value : []).map(({ name }) => settingsForModel(settings, name, home));
  const modelKeys = named.map((each) => (each.ok ? each.value.settings.llm_api_key : null));
  const keys = [settings.llm_api_key, settings.tavily_api_key, ...modelKeys];
  return [...keys.filter((key) => key !== null), ...secretsAmong(process.env)];
}

/** Tells whether a path, as a model or a log wrote it, is withheld whole today. */
export function withheldTest(workspace: Workspace): (path: string) => boolean {
  const isGenerated = generatedTest(workspace);
  return (written) => {
    const path = normalizePath(written);
    return isWithheldFile(
      path.ok ? { path: path.value, generated: isGenerated(path.value, false) } : { path: written },
    );
  };
}

/** The files that a trace's prompts showed, each with as much of its text. */
export function shownFiles(workspace: Workspace, { attempts }: Trace): QuotedFile[] {
  const prompts = attempts.map(({ prompt }) => objectText(workspace, prompt) ?? "");
  return prompts.flatMap((prompt) => Array.from(prompt.matchAll(FILE_BLOCK), ([text, path = ""]) => ({ path, text })));
}

const failuresOf = ({ attempts }: Trace): TraceFailure[] => attempts.flatMap(({ failures }) => failures);

/** For one pass over some traces. That the user once named a file to their model does not release it here. */
export function traceGates(workspace: Workspace): TraceGates {
  const settings = loadSettings();
  const own = ownKeys(workspace, settings.ok ? settings.value : defaultSettings());
  const isWithheld = withheldTest(workspace);

  function gateTrace(whole: Trace): GatedTrace {
    const targets = new Map(whole.attempts.flatMap(({ targets }) => targets.map(({ sha256, path }) => [sha256, path])));
    const failed = failuresOf(whole).flatMap(({ path }) => path ?? []);
    const files: QuotedFile[] = [
      ...Array.from(targets, ([hash, path]) => ({ path, text: objectText(workspace, hash) })),
      ...[...failed, ...whole.files.map(({ path }) => path)].map((path) => ({ path })),
    ].map((file) => ({ ...file, generated: isWithheld(file.path) }));
    const gate = createGate(files, [], own);
    const noteFor = (path: string): string => `[… left out, as it quotes ${path}: ${WITHHELD_FILE} …]`;
    const hidden = files.find(({ generated }) => generated)?.path;

    const trace = gate.json(whole);
    // These repeat a failure's words, with no path to say of which file they speak.
    const ending = failuresOf(whole).findIndex(({ message }) => whole.error_message?.includes(message));
    trace.error_message = failuresOf(trace)[ending]?.message ?? trace.error_message;
    if (hidden && trace.agent?.error) trace.agent.error = noteFor(hidden);

    const readText = (hash: string | null): string | undefined => {
      const text = objectText(workspace, hash);
      if (text === undefined) return undefined;
      const quoted = Array.from(text.matchAll(QUOTED_PATH), ([, shown, diffed]) => shown ?? diffed ?? "");
      const path = hidden ?? quoted.find((each) => isWithheld(each) && !isDependencyPath(each));
      if (path !== undefined) return noteFor(path);
      return gate.text(text.replace(FILE_BLOCK, (block, shown: string) => gate.text(block, shown)));
    };
    return { trace, readText };
  }

  return Object.assign(gateTrace, { plain: createGate([], [], own) });
}

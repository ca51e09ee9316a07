// A test prints the key that it loaded from `.env`, with no name before it. Only the project's own files can tell it from a word.

import path from "node:path";
import { createGate, isWithheldFile, type QuotedFile } from "../../secrets/gate";
import { secretsAmong } from "../../secrets/named-values";
import { entriesIn } from "../../system/list-folder";
import { readIfRegular } from "../../system/read-regular-file";
import { leadOf, repositoryAround } from "../read/git-repository";

const SETTINGS = /(?:config|settings|compose|database|application)[^/]*$|(?:^|\/)config\/[^/]+$/i;
const NOT_ENTERED = /^\.|^(?:venv|node_modules|vendor|dist|build|target)$/;
/** The shallowest come first. */
const MAX_FOLDERS = 200;
const MAX_FILES = 100;
const MAX_FILE_BYTES = 64 * 1024;
/** A line of a file of credentials that is too particular to be printed by chance. */
const TELLING_LINE = /^(?!#)(?=.*\d).{16,}$/gm;

/** The output of a command that ran in a project, without secrets: those that a scan finds, its environment's and its files'. */
export function withholdInOutput(root: string, output: string): string {
  if (output === "") return output;
  const files = filesWithSecrets(root);
  const lines = files.flatMap((file) => (isWithheldFile(file) && file.text?.match(TELLING_LINE)) || []);
  const own = [
    ...secretsAmong(process.env),
    ...lines.map((line) => line.trim()).filter((line) => output.includes(line)),
  ];
  return createGate(files, [], own).text(output);
}

function filesWithSecrets(root: string): QuotedFile[] {
  // A package's tests may load the `.env` of its repository.
  const depth = leadOf(repositoryAround(root) ?? { top: root }, root).split("/").length;
  const folders = Array.from({ length: depth }, (_, up) => "../".repeat(up));
  const [credentials, settings]: [string[], string[]] = [[], []];
  for (const folder of folders) {
    for (const entry of entriesIn(path.join(root, folder))) {
      const name = folder + entry.name;
      if (entry.isDirectory()) {
        const isEntered = !folder.startsWith("../") && !NOT_ENTERED.test(entry.name);
        if (isEntered && folders.length < MAX_FOLDERS) folders.push(`${name}/`);
      } else if (isWithheldFile({ path: name })) credentials.push(name);
      else if (SETTINGS.test(name)) settings.push(name);
    }
  }
  return [...credentials, ...settings]
    .slice(0, MAX_FILES)
    .map((name) => ({ path: name, text: readIfRegular(path.join(root, name), MAX_FILE_BYTES)?.toString() }));
}

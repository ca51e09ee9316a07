// A command line of bash or PowerShell, cut into statements and words. No command is ever run.
import { pathFrom } from "../call/project-paths";

const HEREDOC = /(<<-?\s*(['"]?)(\w+)\2[^\n]*)\n[\s\S]*?\n\s*\3(?=\n|$)|@(['"])\r?\n[\s\S]*?\n\4@/g;
const TOKEN = /&&|\|\||[;|\n]|\d?>&\d|[\d&]?>>?|(?:'[^']*'|"(?:\\"|[^"])*"|[^\s'";|>&])+|\S/g;
const SEPARATOR = /^(&&|\|\||;|\n)$/;
const CHANGES_FOLDER = /^(cd|pushd|set-location|push-location)$/i;

export interface Statement {
  /** Each program with its arguments, without their quotes. */
  pipeline: string[][];
  /** The files that its output is sent to. */
  redirects: string[];
  /** Where it runs, after any `cd` before it. */
  folder: string;
}

/** Heredocs are left out, and a variable that the command itself sets to a word is put in. */
export function statementsOf(command: string, ranIn: string | null): Statement[] {
  const tokens = command
    .replace(HEREDOC, "$1")
    .replaceAll("\\\n", " ")
    .replace(/(\$\w+) *= */g, "$1=")
    .match(TOKEN);
  const statements: Statement[] = [];
  const variables = new Map<string, string>();
  const wordOf = (token: string): string =>
    token
      .replace(/'([^']*)'|"((?:\\"|[^"])*)"/g, "$1$2")
      .replace(/\$\{?(\w+)\}?(?![=\w])/g, (all, name) => variables.get(name) ?? all);
  let open: Statement = { pipeline: [[]], redirects: [], folder: ranIn ?? "." };
  let previous = "";
  for (const token of [...(tokens ?? []), ";"]) {
    if (SEPARATOR.test(token)) {
      const words = open.pipeline[0] ?? [];
      const [, name, value] = (words.length === 1 && /^\$?(\w+)=([^$(]+)$/.exec(words[0] ?? "")) || [];
      let { folder } = open;
      if (name && value) variables.set(name, value);
      else if (CHANGES_FOLDER.test(words[0] ?? "")) folder = pathFrom(folder, words.at(-1) ?? ".");
      else if (words.length > 0) statements.push(open);
      open = { pipeline: [[]], redirects: [], folder };
    } else if (token === "|") {
      open.pipeline.push([]);
    } else if (/^[\d&]?>>?$/.test(previous)) {
      if (!/^(\/dev\/|\$null$|nul$)/i.test(token)) open.redirects.push(wordOf(token));
    } else if (!/^[\d&]?>(>|&\d)?$/.test(token)) {
      open.pipeline.at(-1)?.push(wordOf(token));
    }
    previous = token;
  }
  return statements;
}

/** The value after one of these options, in any letter case. */
export function optionOf(words: string[], option: RegExp): string | undefined {
  const at = words.findIndex((word) => option.test(word));
  return at < 0 ? undefined : words[at + 1];
}

/** Whether a word is the plain name of a file, with nothing in it that a shell would work out. */
export function isPlainPath(word: string): boolean {
  return /^[^-<$*?`{}&=][^$*?`{}<=\n]*$/.test(word) && !/^\(|^\d+$/.test(word);
}

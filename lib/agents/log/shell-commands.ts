// A command line of bash or PowerShell, cut into statements, and the files that it may have changed. One that is not
// understood may have changed any. No command is ever run.
import { pathFrom } from "../call/project-paths";

const HEREDOC = /(<<-?\s*(['"]?)(\w+)\2[^\n]*)\n[\s\S]*?\n\s*\3(?=\n|$)|@(['"])\r?\n[\s\S]*?\n\4@/g;
const TOKEN = /&&|\|\||[;|\n]|\d?>&\d|[\d&]?>>?|(?:'[^']*'|"(?:\\"|[^"])*"|[^\s'";|>&])+|\S/g;
const SEPARATOR = /^(&&|\|\||;|\n)$/;
const CHANGES_FOLDER = /^(cd|pushd|set-location|push-location)$/i;

const READING_PROGRAM =
  /^(cat|nl|head|tail|ls|tree|pwd|echo|printf|wc|rg|grep|sort|test|true|stat|file|which|diff|sed -n|git (status|diff|log|show|grep|blame|ls-files)|(get|select|test|out)-(content|childitem|string|object|path))(\s|$)/i;
const WRITING_PROGRAM =
  /\b(sed|perl)\b.*\s-(\w*i|-in-place)|\b(tee|mv|cp|rm|patch|truncate|black|isort|rustfmt|dos2unix|unix2dos)\s|\bgit (checkout|restore|apply|mv|rm)\b|\s(--write|--fix|-w|format)\b|\bwrite(_text|_bytes|File\w*|All\w+)?\(|\b((Set|Add)-Content|Out-File|(Copy|Move|Remove)-Item)\b/i;
const RESETTING_PROGRAM = /^(rm|mv|del|(Remove|Move)-Item|git (checkout|restore|rm|mv)) (?!.*--(staged|cached))/i;
const SCRIPT_WRITES = /\b(?:write(?:_text|_bytes|File\w*|All\w+)?|dump)\(/i;
/** A file's name in quotes, where a script opens or writes it, or keeps it in a variable. */
const SCRIPT_PATH =
  /(?:\b(?:Path|open|writeFile\w*|WriteAll\w+)\(|^\s*(?:const |let )?\$?\w+ ?= ?|; ?\$?\w+ ?= ?)r?\\?['"]([^'"\s*{}$]+\.\w+)\\?['"]/gim;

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

export function onlyReads(command: string, statements: Statement[]): boolean {
  return (
    !/\$\(|`/.test(command.replace(/'[^']*'/g, "")) &&
    statements.every(
      ({ pipeline, redirects }) =>
        redirects.length === 0 && pipeline.every((words) => READING_PROGRAM.test(words.join(" "))),
    )
  );
}

export function isWriter({ pipeline, redirects }: Statement): boolean {
  return (
    redirects.length > 0 ||
    pipeline.some((words) => !READING_PROGRAM.test(words.join(" ")) && WRITING_PROGRAM.test(words.join(" ")))
  );
}

/** The part of a command that names the files which it may write; empty if it seems to write none. */
export function writingPart(command: string, statements: Statement[]): string {
  return WRITING_PROGRAM.test(command) ? command : statements.flatMap(({ redirects }) => redirects).join(" ");
}

/** The files that a command plainly writes. A formatter's or a build's are not among them. */
export function writtenFiles(command: string, statements: Statement[], isWanted = isPlainPath): string[] {
  const scripted = SCRIPT_WRITES.test(command) ? [...command.matchAll(SCRIPT_PATH)].map(([, file = ""]) => file) : [];
  const files = statements.flatMap(({ pipeline, redirects, folder: ranIn }) => {
    const runsScript = pipeline.some((words) => /^(python[\d.]*|py|node|bun|ruby)$|::WriteAll/i.test(words[0] ?? ""));
    const named = [...redirects, ...pipeline.flatMap(targetsOf), ...(runsScript ? scripted : [])];
    return named.filter(isWanted).map((file) => pathFrom(ranIn, file));
  });
  return [...new Set(files)];
}

/** The files and folders that a command plainly removes, moves away or takes back from git. "" stands for all. */
export function resetPaths(statements: Statement[]): string[] {
  return statements.flatMap(({ pipeline: [words = []], folder }) => {
    if (/^git reset .*--hard/.test(words.join(" "))) return "";
    const named = words.slice(words[0] === "git" ? 2 : 1).filter(isPlainPath);
    const verb = RESETTING_PROGRAM.exec(words.join(" "))?.[0] ?? "";
    return verb ? named.slice(0, /mv|move/i.test(verb) ? -1 : undefined).map((file) => pathFrom(folder, file)) : [];
  });
}

function targetsOf([program = "", ...words]: string[]): string[] {
  const plain = words.filter((word) => word !== "" && !word.startsWith("-"));
  const lookLikeFiles = (given: string[]): string[] => given.filter((word) => /(?<!\.)\.\w+$|file$/.test(word));
  switch (program.toLowerCase()) {
    case "tee":
      return plain;
    case "sed":
    case "perl":
      // The first plain word is the script.
      return words.some((word) => /^-(\w*i|-in-place)/.test(word)) ? lookLikeFiles(plain.slice(1)) : [];
    case "cp":
    case "mv":
    case "copy-item":
    case "move-item":
      return lookLikeFiles([optionOf(words, /^-destination$/i) ?? plain.at(-1) ?? ""]);
    case "set-content":
    case "add-content":
    case "out-file": {
      const first = words.find(
        (word, at) => !word.startsWith("-") && !/^-(value|encoding)$/i.test(words[at - 1] ?? ""),
      );
      return [optionOf(words, /^-(literal|file)?path$/i) ?? first ?? ""];
    }
    default:
      return [];
  }
}

/** Whether a command has a file's name as a word, or as the end of a path. */
export function namesFile(command: string, path: string): boolean {
  const name = path.slice(path.lastIndexOf("/") + 1);
  return command.includes(name) && command.split(/[\s"'`;|&<>()=,/\\]+/).includes(name.split(" ").at(-1) ?? name);
}

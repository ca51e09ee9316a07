// What a shell command in a log says about files. No command is ever run, and one that is not understood proves nothing.
import { pathFrom } from "../call/edit-call";
import { linesOf } from "../call/replay-actions";
import { type LogEvent, numberedRuns } from "./log-reader";

const WORD = String.raw`("[^"$\x60]+"|'[^']+'|[^\s|&;<>$*?\x60"'-][^\s|&;<>$*?\x60"']*)`;
const RANGE = String.raw`sed -n ['"]?(\d+),(\d+)p['"]?`;
const CHANGES_FOLDER = new RegExp(`^cd ${WORD} && `);
const PRINTS_FILE = new RegExp(`^cat ${WORD}$`);
const PRINTS_RANGE = new RegExp(`^${RANGE} ${WORD}$`);
const PRINTS_HEAD = new RegExp(String.raw`^head -(?:n ?)?(\d+) ${WORD}$`);
const PRINTS_NUMBERED = new RegExp(String.raw`^(?:nl -ba|cat -n) ${WORD}(?: \| ${RANGE})?$`);
const CUT_OUTPUT =
  /(tokens|chars|characters|bytes) truncated|\[\.\.\. (omitted|output truncated)|^Total output lines:/m;

const READING_PROGRAM =
  /^(cat|nl|head|tail|ls|tree|pwd|cd|echo|wc|rg|grep|stat|file|which|diff|sed -n|git (status|diff|log|show|grep|blame|ls-files))(\s|$)/;
const REDIRECTS = />(?!\s*(\/dev\/null|&))/;
const WRITING_PROGRAM =
  /\b(sed|perl)\b.*\s-(\w*i|-in-place)|\b(tee|mv|cp|rm|patch|truncate|black|isort|rustfmt|dos2unix|unix2dos)\s|\bgit (checkout|restore|apply|mv|rm)\b|\s(--write|--fix|-w|format)\b|\bwrite(_text|File\w*)?\(/;

/** The file that a command printed, if it is a plain read whose output is at hand; and otherwise a gap. */
export function eventsOfCommand(given: string, ranIn: string, output: string | null): LogEvent[] {
  const gap: LogEvent[] = [{ type: "gap", command: given }];
  if (output === null || CUT_OUTPUT.test(output)) return gap;
  const [cd = "", folder = "."] = CHANGES_FOLDER.exec(given.trim()) ?? [];
  const command = given.trim().slice(cd.length);
  const unquoted = (word: string): string => word.replace(/^["']|["']$/g, "");
  const pathOf = (word = ""): string => pathFrom(pathFrom(ranIn, unquoted(folder)), unquoted(word));

  const whole = PRINTS_FILE.exec(command);
  if (whole) return [{ type: "text", path: pathOf(whole[1]), text: output }];
  const head = PRINTS_HEAD.exec(command);
  const [, first, last, file] = head ? ["", "1", head[1], head[2]] : (PRINTS_RANGE.exec(command) ?? []);
  if (file !== undefined) {
    const [start, lines] = [Number(first), linesOf(output)];
    const reachesEnd = start + lines.length <= Number(last);
    if (start === 1 && reachesEnd) return [{ type: "text", path: pathOf(file), text: output }];
    return lines.length === 0 ? [] : [{ type: "lines", path: pathOf(file), start, lines, reachesEnd }];
  }
  const numbered = PRINTS_NUMBERED.exec(command);
  const [run] = numbered ? numberedRuns(output, /^ *(\d+)\t/) : [];
  if (!numbered || !run) return gap;
  const reachesEnd = numbered[3] === undefined || run.start + run.lines.length <= Number(numbered[3]);
  return [{ type: "lines", path: pathOf(numbered[1]), ...run, reachesEnd }];
}

export function onlyReads(command: string): boolean {
  const bare = command.replace(/'[^']*'|"[^"$`]*"/g, "''");
  return (
    !REDIRECTS.test(bare) &&
    !/\$\(|`/.test(bare) &&
    bare.split(/&&|\|\|?|;|\n/).every((part) => READING_PROGRAM.test(part.trim()))
  );
}

/** The part of a command that names the files which it seems to write; empty if it seems to write none. */
export function writingPart(command: string): string {
  if (WRITING_PROGRAM.test(command)) return command;
  return command.match(/(?<![-=])>\s*(?!\/dev\/null)("[^"]*"|'[^']*'|[^\s&;|]+)/g)?.join(" ") ?? "";
}

/** Whether a command has a file's name as a word, or as the end of a path. */
export function namesFile(command: string, path: string): boolean {
  const name = path.slice(path.lastIndexOf("/") + 1);
  return command.includes(name) && command.split(/[\s"'`;|&<>()=,/\\]+/).includes(name.split(" ").at(-1) ?? name);
}

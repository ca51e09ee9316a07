// Whether a shell script closes all that it opens. The grammar rejects too much valid Bash to be asked.
import { type Delimiter, unpaired } from "./delimiters";
import type { ParseError } from "./parse-result";

/** A keyword that goes on with a construct: what it must follow, and what is open after it. */
const CONTINUATIONS = new Map<string, [follows: string[], opens?: string]>([
  ["then", [["if"], "then"]],
  ["elif", [["then"], "if"]],
  ["else", [["then"], "else"]],
  ["fi", [["then", "else"]]],
  ["do", [["for", "select", "until", "while"], "do"]],
  ["done", [["do"]]],
  ["esac", [["case"]]],
  ["}", [["{"]]],
  ["]]", [["[["]]],
]);
const OPENERS = new Set(["if", "for", "select", "until", "while", "case", "{", "[["]);
/** A command may follow these at once. */
const BEFORE_COMMAND = /^(?:if|until|while|\{|!|time|function[ \t].*|coproc.*|for[ \t].*)$/;

const EXPANSION = /\\[\s\S]|\$\$|\$\(\(?|\$\{|`(?:\\[\s\S]|[^`\\])*`/.source;
const QUOTED = /\$'(?:\\[\s\S]|[^'\\])*'|'[^']*'/.source;
const COMMAND = [
  /(?<![^\s;&|()])#.*|<<<|<<-?[ \t]*(?:'[^'\n]*'|"[^"\n]*"|[^\s;&|()<>'"])+|;;&?|;&|\(\(/,
  /(?:function|coproc)[ \t]+[^\s(){]+(?=\s+\{)|for[ \t]+\w+(?=[ \t]+do\s)|[^\s;&|()<>'"`$\\]+|[ \t]+/,
].map(({ source }) => source);
/** The next token, by what is open. */
const IN_STRING = new RegExp(`${EXPANSION}|[^"\`$\\\\]+|[^]`, "y");
const IN_EXPANSION = new RegExp(`${EXPANSION}|${QUOTED}|[^]`, "y");
const IN_COMMAND = new RegExp(`${EXPANSION}|${QUOTED}|${COMMAND.join("|")}|[^]`, "y");

/** What stands inside an opener. Only among commands does a keyword count, and in patterns `)` needs no partner. */
type Content = "commands" | "words" | "patterns" | "arithmetic" | "text";

interface Scan {
  text: string;
  open: (Delimiter & { holds: Content })[];
  /** Whether the next word would be the first of a command. */
  startsCommand: boolean;
}

export function shellErrors(text: string): ParseError[] {
  const scan: Scan = { text, open: [], startsCommand: true };
  const heredocs: Delimiter[] = [];
  for (let at = 0, end = 0; at < text.length; at = end) {
    const top = scan.open.at(-1);
    const hasWords = top?.holds !== "text" && top?.holds !== "arithmetic";
    const tokens = hasWords ? IN_COMMAND : top.text === '"' ? IN_STRING : IN_EXPANSION;
    tokens.lastIndex = at;
    const token = { text: tokens.exec(text)?.[0] ?? "", at };
    end = tokens.lastIndex;
    if (token.text === "`" || (token.text === "'" && tokens !== IN_STRING)) return [unpaired(text, token)];
    // In `a[1<<2]`, it is a shift.
    if (/^<<(?!<|\s*\w*\])/.test(token.text)) heredocs.push(token);
    for (const heredoc of hasWords && token.text === "\n" ? heredocs.splice(0) : []) {
      end = endOfHeredoc(text, heredoc.text, end);
      if (end < 0) return [unpaired(text, heredoc)];
    }
    if (/^(?:[ \t]+|\\\n)$/.test(token.text)) continue;
    const fits = takeKeyword(scan, token) ?? takeMark(scan, token);
    if (!fits) return [unpaired(text, top, token)];
  }
  return scan.open.length > 0 ? [unpaired(text, scan.open.at(-1))] : [];
}

/** Null if the token is no keyword where it stands; false if it is one that does not fit what is open. */
function takeKeyword(scan: Scan, { text: token, at }: Delimiter): boolean | null {
  const { text, open } = scan;
  const { holds = "commands", text: opener = "" } = open.at(-1) ?? {};
  const isWord = !/[^\s;&|()<>]/.test(text.charAt(at - 1) + text.charAt(at + token.length));
  const isExpected = holds === "commands" ? scan.startsCommand : token === (opener === "[[" ? "]]" : "esac");
  const [word = ""] = token.split(/[ \t]/);
  if (!isWord || !isExpected || (holds !== "commands" && opener !== "[[" && opener !== "case")) return null;
  if (!OPENERS.has(word) && !CONTINUATIONS.has(word) && !BEFORE_COMMAND.test(token)) return null;

  const [follows, opens = OPENERS.has(word) ? word : undefined] = CONTINUATIONS.get(word) ?? [];
  if (follows && !follows.includes(opener)) return false;
  // Bash takes braces for the `do` and `done` of a `for`.
  if (follows || (word === "{" && opener === "for")) open.pop();
  if (opens) open.push({ text: opens, at, holds: word === "case" ? "patterns" : word === "[[" ? "words" : "commands" });
  scan.startsCommand = follows !== undefined || BEFORE_COMMAND.test(token);
  return true;
}

/** Follows quotes, parentheses and the ends of a `case`'s branches. False if the token does not fit what is open. */
function takeMark(scan: Scan, { text: token, at }: Delimiter): boolean {
  const { open, startsCommand } = scan;
  const top = open.at(-1);
  const holds = top?.holds ?? "commands";
  scan.startsCommand = /^(?:[\n;&|()]|\$\(|;;&?|;&)$/.test(token);
  if ((token === '"' && top?.text === '"') || (token === "}" && top?.text === "${")) open.pop();
  else if (token === '"' || token === "${") open.push({ text: token, at, holds: "text" });
  else if (token === "$(") open.push({ text: token, at, holds: "commands" });
  else if (token === "$((" || token === "((") {
    const inside = token === "$((" || holds === "commands" ? "arithmetic" : "words";
    open.push({ text: "(", at, holds: inside }, { text: "(", at, holds: inside });
  } else if (token === "(" && holds !== "text") {
    // After a word it starts an array, a glob or a function's `()`. A pattern may start with one that opens nothing.
    const followsWord = /[^\s;&|()<>]/.test(scan.text.charAt(at - 1));
    const inside =
      holds === "arithmetic" || (holds === "commands" && (startsCommand || !followsWord)) ? holds : "words";
    if (holds !== "patterns" || followsWord) open.push({ text: token, at, holds: inside });
  } else if (token === ")" && holds !== "text") {
    if (top?.holds !== "patterns") return open.pop()?.text.endsWith("(") ?? false;
    top.holds = "commands";
  } else if (/^;[;&]/.test(token)) {
    if (top?.text !== "case") return false;
    top.holds = "patterns";
  }
  return true;
}

/** The offset past the line that ends a here-document, or -1 if there is none. */
function endOfHeredoc(text: string, opener: string, from: number): number {
  const word = opener.replace(/^<<-?[ \t]*|["'\\]/g, "").replace(/\W/g, "\\$&");
  const last = new RegExp(`^${opener.startsWith("<<-") ? "\\t*" : ""}${word}(?:$|(?=\\)))`, "gm");
  last.lastIndex = from;
  return last.test(text) ? last.lastIndex : -1;
}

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

interface Open extends Delimiter {
  /** What stands inside. Only among commands does a keyword count, and `)` ends a pattern of a `case`. */
  holds: "commands" | "words" | "patterns" | "arithmetic" | "text";
}

export function shellErrors(text: string): ParseError[] {
  const open: Open[] = [];
  const heredocs: Delimiter[] = [];
  let startsCommand = true;
  for (let at = 0, end = 0; at < text.length; at = end) {
    const top = open.at(-1);
    const holds = top?.holds ?? "commands";
    const tokens =
      top?.text === '"' ? IN_STRING : holds === "text" || holds === "arithmetic" ? IN_EXPANSION : IN_COMMAND;
    tokens.lastIndex = at;
    const token = tokens.exec(text)?.[0] ?? "";
    end = at + token.length;
    const here = { text: token, at };
    const push = (inside: Open["holds"], opener = token): number =>
      open.push({ text: opener, at: top && opener !== token ? at : at, holds: inside });
    const isWord = !/[^\s;&|()<>]/.test(text.charAt(at - 1) + text.charAt(end));
    const isKeyword: boolean =
      isWord && (holds === "commands" ? startsCommand : holds === "patterns" && token === "esac");
    if (/^(?:[ \t]+|\\\n)$/.test(token)) continue;
    const wasAtStart = startsCommand;
    startsCommand = /^(?:[\n;&|()]|\$\(|;;&?|;&|\]\])$/.test(token) || (isKeyword && BEFORE_COMMAND.test(token));

    if (token === "`" || (token === "'" && tokens !== IN_STRING)) return [unpaired(text, here)];
    if (
      token === top?.text
        ? token === '"'
        : token === "}"
          ? top?.text === "${"
          : token === "]]" && top?.text === "[[" && isWord
    )
      open.pop();
    else if (token === '"' || token === "${") push("text");
    else if (token === "$(") push("commands");
    else if (token === "$((" || (token === "((" && holds !== "text")) {
      const inside = token === "$((" || holds === "commands" ? "arithmetic" : "words";
      push(inside, "(");
      push(inside, "(");
    } else if (holds === "text") continue;
    else if (token === "(") {
      // A pattern may start with a parenthesis that is no opener.
      if (holds !== "patterns" || /[^\s;]/.test(text.charAt(at - 1)))
        push(
          holds === "arithmetic"
            ? holds
            : holds === "commands" && (wasAtStart || /[\s<>]/.test(text.charAt(at - 1)))
              ? holds
              : "words",
        );
    } else if (token === ")") {
      if (top?.holds === "patterns") top.holds = "commands";
      else if (top?.text.endsWith("(")) open.pop();
      else return [unpaired(text, top, here)];
    } else if (/^;[;&]/.test(token) && top?.text !== "for") {
      if (top?.text !== "case") return [unpaired(text, top, here)];
      top.holds = "patterns";
    } else if (/^<<[^<]/.test(token)) heredocs.push(here);
    else if (token === "\n" && tokens === IN_COMMAND) {
      for (const heredoc of heredocs.splice(0)) {
        end = endOfHeredoc(text, heredoc.text, end);
        if (end < 0) return [unpaired(text, heredoc)];
      }
    } else if (isKeyword && OPENERS.has(token))
      push(token === "case" ? "patterns" : token === "[[" ? "words" : "commands");
    else if (isKeyword && token.startsWith("for")) {
      if (/^for\s/.test(token)) push("commands", "for");
    } else if (isKeyword && CONTINUATIONS.has(token)) {
      const [follows = [], opens] = CONTINUATIONS.get(token) ?? [];
      if (!top || !follows.includes(top.text)) return [unpaired(text, top, here)];
      open.pop();
      if (opens) push("commands", opens);
      startsCommand = true;
    }
  }
  return open.length > 0 ? [unpaired(text, open.at(-1))] : [];
}

/** The offset past the line that ends a here-document, or -1 if there is none. */
function endOfHeredoc(text: string, opener: string, from: number): number {
  const word = opener.replace(/^<<-?[ \t]*|["'\\]/g, "").replace(/\W/g, "\\$&");
  const last = new RegExp(`^${opener.startsWith("<<-") ? "\\t*" : ""}${word}(?:$|(?=\\)))`, "gm");
  last.lastIndex = from;
  return last.test(text) ? last.lastIndex : -1;
}

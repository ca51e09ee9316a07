// The grammars, each with what it is known to get wrong. The gaps come from running them over real projects' history.

import type { Node } from "web-tree-sitter";
import { lineAt } from "../engine/text/lines";
import { BASH, CPP, GO, JAVA_AND_C_SHARP, PHP, POWERSHELL, PYTHON, RUBY, RUST, SCRIPT } from "./definitions";
import type { SyntaxFault } from "./parse-result";
import { statementFault } from "./python-statements";
import type { Gap, Grammar } from "./read-source";

/** Takes valid code that a grammar rejects for `standIn`, and keeps its line breaks. */
function gap(valid: RegExp, standIn: string): Gap {
  return (text) => text.replace(valid, (found) => standIn + found.replace(/[^\n]/g, ""));
}

/** The same for a stand-in that quotes part of the match, as `$1`. */
function rewrite(valid: RegExp, standIn: string): Gap {
  return (text) => text.replace(valid, standIn);
}

/** Keeps the first branch of each `#if`, since a branch may hold half a statement. */
function firstBranches(text: string): string {
  const isSkipped: boolean[] = [];
  return text.replace(/^(?:\\\n|.)+/gm, (line) => {
    const directive = /^\s*#\s*(if|el|endif|)/.exec(line)?.[1];
    if (directive === "if") isSkipped.push(/if\s+(?:0|false)\b/.test(line));
    if (directive === "el") isSkipped.splice(-1, 1, true);
    if (directive === "endif") isSkipped.pop();
    return directive !== undefined || isSkipped.includes(true) ? line.replace(/[^\n]/g, "") : line;
  });
}

/** Whether brackets fail to pair outside the strings and comments that `inert` matches. */
function isUnbalanced(text: string, inert: RegExp): boolean {
  const open: string[] = [];
  for (const [bracket] of text.replace(inert, "").matchAll(/[()[\]{}]/g)) {
    if ("([{".includes(bracket)) open.push(bracket);
    else if (open.pop() !== "([{"[")]}".indexOf(bracket)]) return true;
  }
  return open.length > 0;
}

const SCRIPT_GAPS = [rewrite(/(\b(?:from|import)\s*["'][^"'\n]+["'])\s*(?:with|assert)\s*\{[^{}\n]*\}/g, "$1")];
const JSX_GAPS = [
  rewrite(/(?<![&])&(?![&=]|#?\w+;)/g, "|"),
  rewrite(/(<\/?[\w.]+\s[^<>]*?\b)(?:class|for|in|is)=/g, "$1x="),
];
const TYPESCRIPT_GAPS = [
  ...SCRIPT_GAPS,
  rewrite(/\bexport type \*/g, "export *"),
  gap(/\bimport\(\s*["'][^"'\n]*["']\s*\)/g, "imported"),
  rewrite(/(\w)<(?:[^<>`\n]|<[^<>`\n]*>)*>(?=`)/g, "$1"),
  gap(/(?<=[\w)])<\{[^`<>]*\}>(?=`)/g, ""),
  rewrite(/([<,]\s*)(?:(?:in|out) )+(?=[A-Z]\w*\s*(?:[,>=]|extends))/g, "$1"),
  // A call signature with type parameters, after one that has no semicolon.
  rewrite(
    /([\w>\]})])((?:\s*\n\s*(?:\/\/.*|\/\*(?:[^*]|\*(?!\/))*\*\/))*\s*\n\s*<(?:\s*\n\s*(?:const )?\w+(?: extends| =|,)|[^\n]*>\())/g,
    "$1;$2",
  ),
];

/** The grammars let any tag close an element. */
function mismatchedTag(root: Node): SyntaxFault | null {
  const nameOf = (tag: Node | null | undefined): string => tag?.childForFieldName("name")?.text ?? "";
  for (const closing of root.descendantsOfType("jsx_closing_element")) {
    const opened = nameOf(closing.parent?.firstNamedChild);
    if (opened === nameOf(closing)) continue;
    return { line: closing.startPosition.row + 1, reason: `\`<${opened}>\` is closed by \`</${nameOf(closing)}>\`` };
  }
  return null;
}

const C_INERT =
  /\/\/.*|\/\*[\s\S]*?\*\/|R"(\w*)\([\s\S]*?\)\1"|"(?:\\[\s\S]|[^"\\\n])*"|'(?:\\.[^'\n]{0,8}|[^'\\\n])'/g;
const MACRO = /\b(?:[A-Z][A-Z\d]*_\w*|[A-Z]{3,}\w*|__?[a-zA-Z]\w*|va_arg|new|operator|template|typename|asm)\b/;

/** A macro can stand for anything, so a file that uses one as syntax is only held to its brackets. */
function isSureOfCpp(text: string, { line, last_line = line, reason }: SyntaxFault): boolean {
  const code = firstBranches(text);
  if (isUnbalanced(code, C_INERT)) return true;
  const lines = code.replace(C_INERT, (inert) => inert.replace(/[^\n]/g, "")).split("\n");
  const near = lines.slice(Math.max(0, line - 2), last_line + 1).join("\n");
  const isLostSemicolon =
    reason === "missing `;`" &&
    /^\s+(?:return\b|[\w\s*&:<>.[\]-]+=|[\w.:>-]+\(.*\)\s*$).*[^;{,]$/.test(lines[line - 1] ?? "");
  return isLostSemicolon && !MACRO.test(near) && !/^\s*\{/.test(lines[line] ?? "");
}

const POWERSHELL_INERT =
  /`[\s\S]|<#[\s\S]*?#>|(?<!\w)#.*|@(["'])\n[\s\S]*?\n\1@|'[^']*'|"(?:`[\s\S]|\$\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)|[^"`])*"/g;
const CSS_INERT = /\/\*[\s\S]*?\*\/|\\.|"(?:\\[\s\S]|[^"\\\n])*"|'(?:\\[\s\S]|[^'\\\n])*'|url\([^"')]*\)/g;

/** A declaration that runs into the next one, which the grammar takes for one long value. */
function lostSemicolon(text: string): SyntaxFault | null {
  const code = text.replace(CSS_INERT, (inert) => inert.replace(/[^\n]/g, ""));
  const lost = /^[ \t]+[\w-]+: [^;{}\n]*[^;{},\s] *\n\s*[\w-]+: [^{\n]*;/m.exec(code);
  return lost && { line: lineAt(code, lost.index), reason: "missing `;`" };
}

export const GRAMMARS = {
  python: {
    name: "python",
    definitions: PYTHON,
    overlooked: statementFault,
    gaps: [rewrite(/(\[\s*|, )\*(?=[\w(])/g, "$1"), rewrite(/^(\s*(?:class|def|type) \w+)\[.*?\](?=\s*[(:=])/gm, "$1")],
  },
  javascript: {
    name: "javascript",
    definitions: SCRIPT,
    gaps: [...SCRIPT_GAPS, ...JSX_GAPS],
    overlookedIn: mismatchedTag,
    isSure: (text) => !/@flow\b/.test(text),
  },
  typescript: { name: "typescript", definitions: SCRIPT, gaps: TYPESCRIPT_GAPS },
  tsx: { name: "tsx", definitions: SCRIPT, gaps: [...TYPESCRIPT_GAPS, ...JSX_GAPS], overlookedIn: mismatchedTag },
  go: { name: "go", definitions: GO, gaps: [rewrite(/^(\s*(?:const|var) \(.+)\)$/gm, "$1;)")] },
  rust: {
    name: "rust",
    definitions: RUST,
    gaps: [
      gap(/\btry!/g, "tried!"),
      gap(/\b(?:unsafe (?=extern)|safe (?=fn|static))/g, ""),
      gap(/&raw\b(?! (?:const|mut))/g, "&r"),
    ],
  },
  java: { name: "java", definitions: JAVA_AND_C_SHARP },
  cSharp: {
    name: "c-sharp",
    definitions: JAVA_AND_C_SHARP,
    gaps: [firstBranches, rewrite(/([=(,?:>]\s*|return )\[\]/g, "$1[0]"), rewrite(/\bwhen (?:(?!=>).)+=>/g, "=>")],
  },
  cpp: { name: "cpp", definitions: CPP, isSure: isSureOfCpp },
  ruby: { name: "ruby", definitions: RUBY },
  php: { name: "php", definitions: PHP },
  bash: {
    name: "bash",
    definitions: BASH,
    gaps: [
      gap(/\$\{(?:[^{}\n]|\{[^{}\n]*\})*\}/g, "$x"),
      gap(/\$\(\((?:[^()\n]|\([^()\n]*\))*\)\)/g, "1"),
      gap(/<>/g, ">"),
    ],
    isSure: (text) => !/^#!.*\b(?:zsh|fish|ksh|csh)|^#compdef/.test(text),
  },
  // These two reject many real files, so they are believed only of faults that can be seen without them.
  powershell: { name: "powershell", definitions: POWERSHELL, isSure: (text) => isUnbalanced(text, POWERSHELL_INERT) },
  css: { name: "css", overlooked: lostSemicolon, isSure: (text) => isUnbalanced(text, CSS_INERT) },
  // Dialects differ on all but the headings of sections.
  ini: { name: "ini", gaps: [gap(/^(?!\[).+/gm, ""), rewrite(/^\[.*\].*/gm, "[section]")] },
  regex: { name: "regex" },
} satisfies Record<string, Grammar>;

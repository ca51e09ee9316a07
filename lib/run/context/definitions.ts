// What a file defines, by the shapes that most languages share. A miss only costs some rank, so there is no parser.

export interface Definition {
  name: string;
  /** Where its line starts in the text. */
  offset: number;
  indent: number;
}

const NAME = "[A-Za-z_$\\u00c0-\\uffff][\\w$\\u00c0-\\uffff]{0,80}(?![\\w$\\u00c0-\\uffff])";
const MODIFIER =
  "(?:export|default|declare|pub(?:\\([\\w ]{1,20}\\))?|public|private|protected|internal|static|abstract|final|sealed|" +
  "open|override|async|unsafe|extern|inline|const|data|case|partial|suspend|local|readonly|typedef) ";
const DECLARER =
  "(?:function\\*?|class|interface|enum|struct|union|trait|module|mod|namespace|object|record|protocol|type|" +
  "def(?:p|n|un|macro|module)?|fn|func|fun|sub|proc|macro_rules!|message|service)";
const NOT_A_STATEMENT = "(?!(?:if|else|for|foreach|while|do|switch|catch|return|throw|new|await|match|with|using)\\b)";

const SHAPES = [
  // `def parse`, `pub fn parse`, `func (p *Parser) Parse`, `function M.parse`
  `[ \\t]{0,16}(?:${MODIFIER}){0,4}${DECLARER} (?:\\([^()\\n]{1,80}\\) |\\w{1,40}\\.)?(${NAME})(?! [a-z]+ [a-z]+ [a-z])`,
  // `export const LIMIT`, `#define LIMIT`
  `(?:${MODIFIER}){0,3}(?:const|let|var|val|#define|static(?= (?:mut )?\\w+:)) (?:mut )?(${NAME})`,
  // `LIMIT = 3`, `Parser.prototype.parse = function`
  `(?:\\w{1,40}\\.){0,3}(${NAME})(?:: [^=\\n]{1,80})? = `,
  // `int parse(char *text) {`, and methods, whose brace may stand on the next line
  `[ \\t]{0,8}${NOT_A_STATEMENT}(?:[\\w<>\\[\\],.?]{1,60}(?:::| [*&]{0,2})){0,6}#?(${NAME})(?:<[^()\\n]{1,80}>)?` +
    `\\((?:[^()"'\\n]|\\([^()\\n]{0,80}\\)){0,240}\\)(?:[ :][^=;(\\n]{0,120})?(?:\\r?\\n[ \\t]{0,8})?\\{[ \\t]{0,8}\\r?$`,
  // `parse = (text) =>` and `parse: function (text)` in a class or an object
  `[ \\t]{1,4}(?:${MODIFIER}){0,3}#?(${NAME})(?: =|:) (?:async )?(?:function\\b|\\([^()\\n]{0,200}\\)(?::[^=\\n]{1,80})? =>)`,
];
const DEFINITION = new RegExp(`^(?:${SHAPES.join("|")})`, "gm");
const PROSE = /\.(md|mdx|rst|txt|adoc|po|csv|tsv|json|svg|html?|xml|ya?ml|toml|ini|cfg|snap|log)$/i;

/** Prose and data define nothing, though their examples look as if they did. */
export function definitionsIn(path: string, text: string): Definition[] {
  if (PROSE.test(path)) return [];
  return Array.from(text.matchAll(DEFINITION), (match) => ({
    name: match[1] ?? match[2] ?? match[3] ?? match[4] ?? match[5] ?? "",
    offset: match.index,
    indent: match[0].length - match[0].trimStart().length,
  }));
}

/** The names at the left margin. Where one class or namespace holds everything, its members count too. */
export function topLevelNames(definitions: Definition[]): string[] {
  const [margin = 0, next = 0] = [...new Set(definitions.map(({ indent }) => indent))].sort((a, b) => a - b);
  const outermost = definitions.filter(({ indent }) => indent === margin);
  const shown = outermost.length > 1 ? outermost : definitions.filter(({ indent }) => indent <= Math.max(margin, next));
  return [...new Set(shown.map(({ name }) => name))];
}

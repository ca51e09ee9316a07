// Which reader judges which file.
import { GRAMMARS } from "./grammars";
import type { Parse } from "./parse-result";
import { readJson, readJsonLines, readYaml } from "./read-data";
import { type Grammar, readSource } from "./read-source";

export interface Language {
  name: string;
  files: RegExp;
  /** The interpreters that a first line may name, in a file with no extension. */
  interpreters?: RegExp;
  read: Parse;
}

const by =
  (grammar: Grammar): Parse =>
  (text) =>
    readSource(text, grammar);

const JSON_WITH_COMMENTS =
  /\.(?:jsonc|code-workspace|code-snippets)$|(?:^|\/)(?:\.(?:vscode|devcontainer|zed|cursor|gemini)\/.*|[tj]sconfig[^/]*|\.?(?:devcontainer|eslintrc|babelrc|swcrc|jshintrc|markdownlint|oxlintrc|deno|turbo|nx|tslint|typedoc|tsdoc|api-extractor|cspell|rush|wrangler|opencode|pyrightconfig|language-configuration|launchsettings|appsettings[^/]*))\.json$/i;

export const JSONC: Language = {
  name: "JSON",
  files: JSON_WITH_COMMENTS,
  read: (text) => readJson(text, { allowsComments: true }),
};
export const STRICT_JSON: Language = {
  name: "JSON",
  files: /\.(?:json|ipynb|geojson|webmanifest)$/i,
  read: (text) => readJson(text, { allowsComments: false }),
};

const LANGUAGES: Language[] = [
  JSONC,
  STRICT_JSON,
  { name: "JSON Lines", files: /\.(?:jsonl|ndjson)$/i, read: readJsonLines },
  { name: "YAML", files: /\.ya?ml$/i, read: readYaml },
  { name: "Python", files: /\.py[iw]?$/i, interpreters: /python/, read: by(GRAMMARS.python) },
  { name: "JavaScript", files: /\.[cm]?jsx?$/i, interpreters: /\bnode\b/, read: by(GRAMMARS.javascript) },
  { name: "TypeScript", files: /\.[cm]?ts$/i, read: by(GRAMMARS.typescript) },
  { name: "TSX", files: /\.tsx$/i, read: by(GRAMMARS.tsx) },
  { name: "Go", files: /\.go$/i, read: by(GRAMMARS.go) },
  { name: "Rust", files: /\.rs$/i, read: by(GRAMMARS.rust) },
  { name: "Java", files: /\.java$/i, read: by(GRAMMARS.java) },
  { name: "C#", files: /\.cs$/i, read: by(GRAMMARS.cSharp) },
  { name: "C or C++", files: /\.(?:[ch](?:pp|xx|\+\+)?|cc|hh)$/i, read: by(GRAMMARS.cpp) },
  {
    name: "Ruby",
    files: /\.(?:rb|rake|gemspec)$|(?:^|\/)(?:Gem|Rake)file$/i,
    interpreters: /\bruby\b/,
    read: by(GRAMMARS.ruby),
  },
  { name: "PHP", files: /(?<!\.blade)\.php$/i, interpreters: /\bphp\b/, read: by(GRAMMARS.php) },
  { name: "Bash", files: /\.(?:ba)?sh$/i, interpreters: /\b(?:ba)?sh\b/, read: by(GRAMMARS.bash) },
  { name: "PowerShell", files: /\.ps[md]?1$/i, read: by(GRAMMARS.powershell) },
  { name: "CSS", files: /\.css$/i, read: by(GRAMMARS.css) },
  { name: "INI", files: /\.ini$/i, read: by(GRAMMARS.ini) },
  { name: "a regular expression", files: /\.regexp?$/i, read: by(GRAMMARS.regex) },
];

export function languageOf(path: string, text: string): Language | undefined {
  const interpreter = /(?:^|\/)[^./]+$/.test(path) ? /^#!.{0,100}/.exec(text)?.[0] : undefined;
  return LANGUAGES.find(
    ({ files, interpreters }) => files.test(path) || (interpreter && interpreters?.test(interpreter)),
  );
}

// Which parser judges which file.
import { type BraceLanguage, parseBraces } from "./braces";
import { CPP, GO, JAVA_AND_C_SHARP, PHP, POWERSHELL, RUST } from "./definitions";
import { cssErrors, LITERALS } from "./delimiters";
import { parseComponent, parseFlow, parseJavaScript, parseTypeScript } from "./javascript";
import { makefileErrors } from "./makefile";
import type { Parse } from "./parse-result";
import { parsePython } from "./python";
import { parseIni, parseJson, parseJsonLines, parseToml, parseYaml } from "./read-data";
import { parseRuby } from "./ruby";
import { parseShell } from "./shell";

export interface Language {
  name: string;
  /** The extensions of its files, and the whole names of some, in lower case. */
  files: string;
  /** The interpreters that a first line may name, in a file with no extension. */
  interpreters?: RegExp;
  parse: Parse;
  /** A looser dialect, for a file that needed it before the change. */
  dialect?: Parse;
}

function withBraces(
  grammar: keyof typeof LITERALS,
  definitions: BraceLanguage["definitions"],
  traits: Partial<BraceLanguage> = {},
): Parse {
  const language = { grammar, definitions, literals: LITERALS[grammar], ...traits };
  return (text, _path, changed) => parseBraces(text, language, changed);
}

/** The `.json` files whose readers allow comments. */
const JSON_WITH_COMMENTS =
  /(?:^|\/)(?:\.(?:vscode|devcontainer|zed|cursor|gemini)\/.*|User\/(?:settings|keybindings)|[tj]sconfig[^/]*|(?:tsconfig|typescript-config)s?\/(?!package\.)[^/]*|\.?(?:devcontainer|eslintrc|babelrc|swcrc|jshintrc|markdownlint|oxlintrc|deno|turbo|nx|tslint|typedoc|tsdoc|api-extractor|cspell|rush|wrangler|opencode|pyrightconfig|language-configuration|launchsettings|appsettings[^/]*))\.json$/i;

const JSONC: Language = {
  name: "JSON",
  files: ".jsonc .code-workspace .code-snippets",
  parse: (text) => parseJson(text, { allowsComments: true }),
};

const LANGUAGES: Language[] = [
  JSONC,
  {
    name: "JSON",
    files: ".json .ipynb .geojson .webmanifest",
    // A tsconfig that another extends may have any name.
    parse: (text) => parseJson(text, { allowsComments: /^\s{0,4}"compilerOptions":/m.test(text) }),
    dialect: JSONC.parse,
  },
  { name: "JSON Lines", files: ".jsonl .ndjson", parse: parseJsonLines },
  { name: "YAML", files: ".yml .yaml", parse: parseYaml },
  { name: "TOML", files: ".toml pipfile", parse: parseToml },
  { name: "INI", files: ".ini", parse: parseIni },
  { name: "Python", files: ".py .pyi .pyw", interpreters: /python|\buv run\b/, parse: parsePython },
  {
    name: "JavaScript",
    files: ".js .cjs .mjs .jsx",
    interpreters: /[ /]node\b(?!.*-types)/,
    parse: parseJavaScript,
    dialect: parseFlow,
  },
  { name: "TypeScript", files: ".ts .cts .mts", interpreters: /-(?:strip|transform)-types/, parse: parseTypeScript },
  { name: "TSX", files: ".tsx", parse: parseTypeScript },
  { name: "Vue", files: ".vue", parse: parseComponent },
  { name: "Svelte", files: ".svelte", parse: parseComponent },
  { name: "Go", files: ".go", parse: withBraces("go", GO, { endsAtLineBreak: true }) },
  { name: "Rust", files: ".rs", parse: withBraces("rust", RUST) },
  { name: "Java", files: ".java", parse: withBraces("java", JAVA_AND_C_SHARP) },
  { name: "C#", files: ".cs", parse: withBraces("c-sharp", JAVA_AND_C_SHARP, { hasPreprocessor: true }) },
  {
    name: "C or C++",
    files: ".c .cc .cpp .cxx .c++ .h .hh .hpp .hxx .h++",
    parse: withBraces("cpp", CPP, { hasPreprocessor: true }),
  },
  { name: "Ruby", files: ".rb .rake .gemspec gemfile rakefile", interpreters: /\bruby\b/, parse: parseRuby },
  { name: "PHP", files: ".php", interpreters: /\bphp\b/, parse: withBraces("php", PHP) },
  { name: "Bash", files: ".sh .bash", interpreters: /\b(?:ba)?sh\b/, parse: parseShell },
  {
    name: "PowerShell",
    files: ".ps1 .psm1 .psd1",
    parse: withBraces("powershell", POWERSHELL, { endsAtLineBreak: true }),
  },
  { name: "CSS", files: ".css", parse: (text) => ({ errors: cssErrors(text) }) },
  { name: "a Makefile", files: ".mk makefile gnumakefile", parse: (text) => ({ errors: makefileErrors(text) }) },
];

export function languageOf(path: string, text: string): Language | undefined {
  const name = path.slice(path.lastIndexOf("/") + 1).toLowerCase();
  // A template of Cookiecutter or Blade is not yet what its name says, and Qt's translations are XML.
  if (path.includes("{{") || name.endsWith(".blade.php") || (name.endsWith(".ts") && text.startsWith("<?xml"))) return;
  if (name.endsWith(".json") && JSON_WITH_COMMENTS.test(path)) return JSONC;
  const ending = name.slice(Math.max(0, name.lastIndexOf(".")));
  const interpreter = name.includes(".") ? undefined : /^#!.{0,100}/.exec(text)?.[0];
  return LANGUAGES.find(
    ({ files, interpreters }) => files.split(" ").includes(ending) || (interpreter && interpreters?.test(interpreter)),
  );
}

// Which parser judges which file.
import type { Span } from "../engine/text/lines";
import { BASH, CPP, GO, JAVA_AND_C_SHARP, PHP, POWERSHELL, RUBY, RUST } from "./definitions";
import { cssErrors, LITERALS, scanBranches, scanDelimiters, withoutOtherBlocks } from "./delimiters";
import { parseComponent, parseFlow, parseJavaScript, parseTypeScript } from "./javascript";
import { makefileErrors } from "./makefile";
import type { Parse } from "./parse-result";
import { parsePython } from "./python";
import { parseIni, parseJson, parseJsonLines, parseToml, parseYaml } from "./read-data";
import { shellErrors } from "./shell";
import { byDelimiters, byRubyTokens, type Grammar, parseWithGrammar } from "./tree-sitter";

export interface Language {
  name: string;
  files: RegExp;
  /** The interpreters that a first line may name, in a file with no extension. */
  interpreters?: RegExp;
  parse: Parse;
  /** A looser dialect, for a file that needed it before the change. */
  dialect?: Parse;
  /** A quick test that the changed part of a text does no harm. False proves nothing. */
  isHarmless?: (text: string, changed: Span) => boolean;
}

function grammar(name: string, definitions: Grammar["definitions"], confirm: Grammar["confirm"]): Parse {
  return (text) => parseWithGrammar(text, { name, definitions, confirm });
}

/**
 * A block that a change has not touched has the faults that it had, and parsing those is most of the work. So the text
 * is first parsed without them. At any error or duplicate, even one that would not count, the whole text decides.
 */
function withBraces(
  name: string,
  definitions: Grammar["definitions"],
  literals: RegExp[],
  scan = scanDelimiters,
): Pick<Language, "parse" | "isHarmless"> {
  const confirm: Grammar["confirm"] = (_, root) => (root.hasError ? [{ line: 1, reason: "rejected" }] : []);
  return {
    parse: grammar(name, definitions, byDelimiters(literals, scan)),
    isHarmless(text, changed) {
      const outline = withoutOtherBlocks(text, literals, changed);
      if (outline === null || outline.length > text.length / 2) return false;
      const { errors, duplicates } = parseWithGrammar(outline, { name, definitions, confirm });
      return errors?.length === 0 && duplicates?.length === 0;
    },
  };
}

const JSON_WITH_COMMENTS =
  /\.(?:jsonc|code-workspace|code-snippets)$|(?:^|\/)(?:\.(?:vscode|devcontainer|zed|cursor|gemini)\/.*|[tj]sconfig[^/]*|(?:tsconfig|typescript-config)s?\/(?!package\.)[^/]*|\.?(?:devcontainer|eslintrc|babelrc|swcrc|jshintrc|markdownlint|oxlintrc|deno|turbo|nx|tslint|typedoc|tsdoc|api-extractor|cspell|rush|wrangler|opencode|pyrightconfig|language-configuration|launchsettings|appsettings[^/]*))\.json$/i;

const parseJsonc: Parse = (text) => parseJson(text, { allowsComments: true });

const parseShell: Parse = (text, path) => {
  if (/^#!.*\b(?:zsh|fish|ksh|t?csh)|^#compdef/.test(text)) return {};
  const errors = shellErrors(text);
  // Most scripts have no two functions, and then the grammar need not be loaded.
  const functions = text.match(/\bfunction\s|\(\s*\)/g) ?? [];
  return errors.length > 0 || functions.length < 2 ? { errors } : grammar("bash", BASH, () => [])(text, path);
};

const LANGUAGES: Language[] = [
  { name: "JSON", files: JSON_WITH_COMMENTS, parse: parseJsonc },
  {
    name: "JSON",
    files: /\.(?:json|ipynb|geojson|webmanifest)$/i,
    // A tsconfig that another extends may have any name.
    parse: (text) => parseJson(text, { allowsComments: /^\s{0,4}"compilerOptions":/m.test(text) }),
    dialect: parseJsonc,
  },
  { name: "JSON Lines", files: /\.(?:jsonl|ndjson)$/i, parse: parseJsonLines },
  { name: "YAML", files: /\.ya?ml$/i, parse: parseYaml },
  { name: "TOML", files: /\.toml$|(?:^|\/)Pipfile$/i, parse: parseToml },
  { name: "INI", files: /\.ini$/i, parse: parseIni },
  { name: "Python", files: /\.py[iw]?$/i, interpreters: /python|\buv run\b/, parse: parsePython },
  {
    name: "JavaScript",
    files: /\.[cm]?jsx?$/i,
    interpreters: /[ /]node\b/,
    parse: parseJavaScript,
    dialect: parseFlow,
  },
  { name: "TypeScript", files: /\.[cm]?ts$/i, parse: parseTypeScript },
  { name: "TSX", files: /\.tsx$/i, parse: parseTypeScript },
  { name: "Vue", files: /\.vue$/i, parse: parseComponent },
  { name: "Svelte", files: /\.svelte$/i, parse: parseComponent },
  { name: "Go", files: /\.go$/i, ...withBraces("go", GO, LITERALS.go) },
  { name: "Rust", files: /\.rs$/i, ...withBraces("rust", RUST, LITERALS.rust) },
  { name: "Java", files: /\.java$/i, ...withBraces("java", JAVA_AND_C_SHARP, LITERALS.java) },
  {
    name: "C#",
    files: /\.cs$/i,
    ...withBraces("c-sharp", JAVA_AND_C_SHARP, LITERALS.cSharp, scanBranches),
  },
  {
    name: "C or C++",
    files: /\.(?:[ch](?:pp|xx|\+\+)?|cc|hh)$/i,
    ...withBraces("cpp", CPP, LITERALS.cpp, scanBranches),
  },
  {
    name: "Ruby",
    files: /\.(?:rb|rake|gemspec)$|(?:^|\/)(?:Gem|Rake)file$/i,
    interpreters: /\bruby\b/,
    parse: grammar("ruby", RUBY, byRubyTokens),
  },
  {
    name: "PHP",
    files: /(?<!\.blade)\.php$/i,
    interpreters: /\bphp\b/,
    ...withBraces("php", PHP, LITERALS.php),
  },
  { name: "Bash", files: /\.(?:ba)?sh$/i, interpreters: /\b(?:ba)?sh\b/, parse: parseShell },
  {
    name: "PowerShell",
    files: /\.ps[md]?1$/i,
    ...withBraces("powershell", POWERSHELL, LITERALS.powershell),
  },
  { name: "CSS", files: /\.css$/i, parse: (text) => ({ errors: cssErrors(text) }) },
  {
    name: "a Makefile",
    files: /(?:^|\/)(?:GNU)?makefile$|\.mk$/i,
    parse: (text) => ({ errors: makefileErrors(text) }),
  },
];

export function languageOf(path: string, text: string): Language | undefined {
  // A generator's template, as of Cookiecutter or Rails, is not yet what its name says.
  if (path.includes("{{") || (/(?:^|\/)templates?\//.test(path) && /<%|\{% /.test(text))) return undefined;
  const interpreter = /(?:^|\/)[^./]+$/.test(path) ? /^#!.{0,100}/.exec(text)?.[0] : undefined;
  return LANGUAGES.find(
    ({ files, interpreters }) => files.test(path) || (interpreter && interpreters?.test(interpreter)),
  );
}

// Secrets that have no format, and are known by the name above them: `password: hunter2`.

export interface Secret {
  /** Offsets in the text. Only a private key or a YAML block spans several lines. */
  start: number;
  end: number;
  /** What it is, to follow "it holds": `a password`. It never quotes the text. */
  kind: string;
}

/** In `code` only a quoted value is a literal. In `settings` any is. `text` is prose, output and all the rest. */
type FileKind = "code" | "settings" | "text";

const CODE =
  /\.(?:[cm]?[jt]sx?|vue|svelte|astro|py[ix]?|rb|erb|php|go|rs|java|kts?|scala|groovy|swift|dart|cs|fs|[ch](?:c|pp)?|m|exs?|erl|lua|pl|r|jl|hs|clj|zig|sql|html?|s?css|less|tf|proto|graphql|prisma|ino)$/i;
const SETTINGS =
  /\.(?:ya?ml|json[c5]?|toml|ini|cfg|cnf|conf|config|properties|env|tfvars|xml|plist|service|hcl|(?:ba|z|fi)?sh)(?:\.\w+)?$|(?:^|\/)(?:\.[^/]+|(?:Docker|Container|Make|Proc)file[^/]*)$/i;
/** Such as `settings.py` and `config/database.js`. */
const SETTINGS_AS_CODE = /(?:^|[/._-])(?:settings|config)(?:\/[^/]+|\.\w+)$/i;
/** Where `"password": "Passwort"` is a label. */
const TRANSLATIONS =
  /(?:^|\/)_?(?:locales?|lang(?:uages?|s)?|i18n|l10n|translations?)\/|\.po$|(?:^|\/)(?:en|de|fr|es|it|pt|ru|zh|ja|ko|[a-z]{2}[-_][A-Z]{2}|(?:messages|strings)[\w.-]*)\.(?:json|ya?ml|xml|properties)$/;

/** The end of a name that may be a secret's. `kindOfName` then judges the whole name. */
const NAME_END = /(?:pass|pw|psk|secret|token|credential|key|salt|auth|identified by)[\w-]{0,40}(?![\w-])/gi;
const PASSWORD_NAME =
  /(?:passw(?:or)?d|pass(?:phrase|code)|secret(?:_?key)?|(?:_|^|require|db|sql|smtp|mail|ftp|admin|root|user|store|key)pass|(?:_|^|bind|root|db)(?:pwd?|psk)|identified by)$/;
const KEY_NAME =
  /(?:token|credentials?|salt|(?:^|_)auth(?:orization)?|(?:api|access|private|signing|encryption|master|licen[sc]e|account|client|app|auth|admin|service|role|subscription|jwt|hmac|shared)_?key)$/;
/** `STRIPE_KEY` and `TOKEN_GITHUB` may be secrets, and `SORT_KEY` and `TOKEN_TYPE` are none. Only the value can tell. */
const ANY_KEY_NAME = /(?:^|_)key$|(?:^|_)(?:token|(?:api|access|private)_?key)_/;
/** As in `PASSWORD_ADMIN`. */
const ANY_PASSWORD_NAME = /(?:^|_)(?:passw(?:or)?d|secret)_/;
const ABOUT_A_SECRET = /_(?:file|path|url|uri|name|id|ref|arn|type|field|hashers?|algorithm|pattern|regexp?|version)$/;
const PUBLIC_NAME = /public|publishable|(?:site|cache)_key|(?:page|csrf)_token/;

const VALUE = String.raw`(?:[bru@]?\\?(?<quote>["'\x60])(?:\k<quote>{2})?(?<quoted>(?!\k<quote>)\S[^\n]{0,4000}?)\\?\k<quote>|(?<bare>[^\s"'\x60]{1,4000}|(?:"{3}|'{3})(?=\r?\n)))`;
/** What may stand between a name and its value. */
const LINKS = [
  // YAML's `name:`, with one word on the line below
  String.raw`:(?: {1,40}#[^\n]{0,200})?\r?\n {1,40}(?=[^\s:#-][^\s:]{0,200}\r?(?:\n|$))`,
  // `name = v`, `"name": v`, `["name"] = v`, `name: str = v`, `name => v`, `${NAME:-v}`, `env.NAME || v`
  String.raw`\\?["']?(?:\[\d{0,4}\]|[\])])?[ \t]{0,120}(?:(?:: ?(?:&'static )?[\w&[\]]{1,20}|string) ?= ?(?=["'])|:=|=>|:-|<- |(?:\?|\|\|)=|=(?![=~])|:(?![:?+])|(?<![\w]["'] )(?:\|\||\?\?|or)(?= ["']))[ \t]{0,120}(?:\(?\r?\n[ \t]{0,40}(?=["'][^\n]{1,200}["'],?;?\r?\n))?`,
  // `define("NAME", "v")`, `getenv("NAME", "v")`, `["--name", "v"]`, `setName("v")`
  String.raw`(?<=(?:(?:define|env|get|fetch|Property|setdefault|put)\(\s?["']|["']--)[\w.-]{1,80})["'], ?(?:default ?= ?)?(?=["'])|(?<=\.(?:set|with)[A-Z]\w{1,40})\((?=")`,
  // Kubernetes' `name: NAME` above `value: v`, XML's `key="Name" value="v"`, Terraform's `variable "name" { default = "v" }`
  String.raw`["']?,?\s{0,40}["']?value["']? ?[:=] ?|" \{[^{}]{0,300}?\bdefault\s{1,20}= (?=")`,
  // `<name>v</name>`, `<entry key="name">v</entry>`, `<key>name</key><string>v</string>`
  String.raw`(?:(?<=<[\w:.-]{1,60})(?: [^<>\n]{1,100})?>|(?<=(?:name|key)="[\w.-]{1,80})"[^<>\n]{0,100}>|</(?:key|name)>\s{0,40}<(?:string|value)>)\s{0,40}(?:<!\[CDATA\[)?(?=[^<\s]{1,200}\s{0,40}</)`,
  // `--password v`, `ENV NAME v`, `#define NAME "v"`, `requirepass v`, SQL's `PASSWORD 'v'`
  String.raw`(?<=(?:\s--[\w-]{1,60}|(?:ENV|#define|set -g?x) \w{1,60}|requirepass|masterauth)) +(?!-)|(?<=PASSWORD|BY| with password|identified by) (?=')`,
  // `name v` alone on its line, as Gradle and many daemons have it
  String.raw`(?<=(?:^|\n)[ \t]{0,40}[\w.-]{1,60})(?<spaced>[ \t]{1,40})(?=[^\s=:]\S{0,200}\r?(?:\n|$))`,
];
/** YAML's anchor, or a type around a string. */
const WRAPPER = String.raw`(?:&[\w-]{1,40} |(?:String::from|SecretStr|Secret)\()?`;
const LINKED_VALUE = new RegExp(`(?<link>${LINKS.join("|")})${WRAPPER}${VALUE}`, "dy");
/** YAML's `|` and `>`, whose value is the more indented lines below, and a string of several lines. */
const BLOCK = /[|>][+-]?\r?\n([ \t]+)\S[^\n]*(?:\n\1[^\n]*){0,200}|("{3}|'{3})\r?\n[\s\S]{1,4000}?\2/y;

/** `api_keys: [v]`, or what is indented below `passwords:`. */
const PLURAL =
  /(?:passwords|secrets|tokens|credentials|(?:api|access|secret)[_-]?keys)["']? ?[:=](?<=^([ \t]{0,80})[^\s#][^\n#]{0,200}) ?(\[[^\]]{0,4000}\]|\{?\r?(?:\n\1(?:[ \t]|- )[^\n]*){1,200})/dgim;
/** All the data of a Kubernetes Secret is secret, under any name. */
const SECRET_DATA = /^([ \t]*)(?:data|stringData):\r?((?:\n\1[ \t][^\n]*){1,200})/dgm;
/** An item of a list, or the value of a pair. */
const ITEM = /(?<=(?:[[,]\s{0,40}|\n[ \t]{0,40}- |: )["']?)[^\s"',[\]]{3,4000}(?=["']?(?:[,\]]|\r?$| +#))/gm;

const PLACEHOLDER = new RegExp(
  [
    // Filled in later: `${X}`, `$X`, `{{ x }}`, `{x}`, `%(x)s`, `%X%`, `<x>`, `[x]`, and YAML's `!vault`
    /[$#%]\{|^\$\(|\{\{|<%|^\$(?:[a-z_]\w*|\d)$|^\{[\w.]*\}?$|^%(?:\(|\w$|\w+%$)|^<.*>$|^\[.*\]$|^![a-z]+$/,
    /^your(?:\D*$|[ _-])|^(.)\1*$|x{4}|^\*{3}|\*{3}$|\*{4}|\.{3}|…/,
    /^(?:change[ _-]?(?:me|this|it)|example|placeholder|dummy|redacted|todo|pass(?:w(?:or)?d)?|pwd|secret|token)$/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "i",
);
/** Switches, types, versions, files and addresses. */
const NOT_A_SECRET =
  /^(?:true|false|null|none|nil|undefined|yes|off|required|optional|string|str|text|hidden|boolean|number|include|inherit|same-origin)$|^[\^~>=<v]*\d+\.[\dx*]+(?:[.+ -]|$)|^(?:\.{0,2}|~)\/[a-z._-]+(?:\/|$)|^\w+:\/\/|^(?:workspace|npm|file):/i;
/** As in `form["password"]`, `getPassword()` and `settings.db_password`. */
const EXPRESSION = /^[\w$.]*[([{]|^[a-z_$]+(?:\??\.[a-z_]\w*)+$/i;
/** A list, a table, or YAML's alias. */
const STRUCTURE = /^[[{]|^\([^\d]*$|^[*&][a-z_-]+$/i;
const CLOSING = /(?<![,;:)}\\])[,;:)}\\]+$/;
const SPEAKS_OF_SECRETS = /pass|pwd|secret|token|key|auth|credential/i;

/** Whether a value only marks the place of a secret. */
export function isPlaceholder(value: string): boolean {
  return PLACEHOLDER.test(value);
}

/** The values of such variables as `DB_PASSWORD`, which a command may print with no name before them. */
export function secretsAmong(variables: Record<string, string | undefined>): string[] {
  return Object.entries(variables).flatMap(([name, value = ""]) => {
    const kind = kindOfName(name);
    return kind && name !== "PWD" && isSecretValue(value, kind, false, false) ? [value] : [];
  });
}

export function namedValuesIn(text: string, path = ""): Secret[] {
  const fileKind = kindOfFile(path);
  const found: Secret[] = [];
  for (const { 0: ending, index } of text.matchAll(NAME_END)) {
    LINKED_VALUE.lastIndex = index + ending.length;
    const match = LINKED_VALUE.exec(text);
    if (!match?.groups || index < (found.at(-1)?.end ?? 0)) continue;
    const before = text.slice(Math.max(0, index - 60), index);
    const name = (/[\w.-]*$/.exec(before)?.[0] ?? "") + ending;
    const nameKind = kindOfName(name);
    // Go's tests print `PASS: TestName`.
    if (!nameKind || (name === "PASS" && fileKind === "text" && text[index + 4] === ":")) continue;

    const { link = "", spaced, quoted, bare = "" } = match.groups;
    // Prose wraps, and then a line may be just "password resets".
    if (spaced && quoted === undefined && !/\d/.test(bare)) continue;
    const [start = 0] = match.indices?.groups?.[quoted === undefined ? "bare" : "quoted"] ?? [];
    BLOCK.lastIndex = start;
    const block = fileKind === "settings" && !nameKind.startsWith("any") ? BLOCK.exec(text)?.[0] : undefined;
    // Such as `password: my dog Rex`, whose first word would say too little.
    const phrase =
      fileKind === "settings" && /^: | = /.test(link)
        ? /^\p{L}{1,3} [^\n#]+/u.exec(text.slice(start, start + 200))?.[0]
        : undefined;
    const value = quoted ?? phrase ?? bare.replace(/(?:\]\]>)?<\/.*|[;&]\w+=.*|\\n.*/, "").replace(CLOSING, "");
    // In code, a bare value is a literal only within a string: `;Password=v`, `?token=v`, `user=u password=v`, `NAME=v command`.
    const isInString = link === "=" && (/(?:[;?&"']|\w=[\w.-]+ )[\w.-]*$/.test(before) || /^[A-Z\d_]+$/.test(name));
    const notLiteral = fileKind === "settings" ? STRUCTURE : EXPRESSION;
    const isLiteral = quoted !== undefined || ((fileKind !== "code" || isInString) && !notLiteral.test(value));
    // Output and prose quote code too, as in `password: hashed,`.
    if (fileKind === "text" && /^[a-z_]+[,;)]+$/i.test(bare)) continue;
    const isSetting =
      fileKind === "settings" ||
      (fileKind === "code" && SETTINGS_AS_CODE.test(path)) ||
      (path === "" && /^[A-Z\d_]+$|^--/.test(name));
    if (block || (isLiteral && isSecretValue(value, nameKind, isSetting, TRANSLATIONS.test(path)))) {
      const kind = nameKind.endsWith("password") ? "a password" : "a key";
      found.push({ start, end: start + (block ?? value).length, kind });
    }
  }
  return fileKind === "settings" && !TRANSLATIONS.test(path) ? [...found, ...groupedValuesIn(text)] : found;
}

/** The values whose telling name is that of the list or table around them. */
function groupedValuesIn(text: string): Secret[] {
  const itemsOf = (group: RegExpExecArray, offset = 0): (Secret & { value: string })[] =>
    Array.from((group[2] ?? "").matchAll(ITEM), ({ 0: value, index }) => {
      const start = offset + (group.indices?.[2]?.[0] ?? 0) + index;
      return { start, end: start + value.length, kind: "a key", value };
    });
  // Such a list often holds only the names of secrets that are kept elsewhere.
  const listed = [...text.matchAll(PLURAL)]
    .flatMap((group) => itemsOf(group))
    .filter(({ value }) => isSecretValue(value, "any_password", true, false) && !SPEAKS_OF_SECRETS.test(value));
  let end = 0;
  const stored = text.split(/^(?=---)/m).flatMap((document) => {
    end += document.length;
    const groups = /^[ -]*kind: ["']?Secret\b/m.test(document) ? [...document.matchAll(SECRET_DATA)] : [];
    return groups.flatMap((group) => itemsOf(group, end - document.length));
  });
  return [...listed, ...stored.filter(({ value }) => isSecretValue(value, "password", true, false))];
}

function kindOfFile(path: string): FileKind {
  if (CODE.test(path)) return "code";
  return SETTINGS.test(path) ? "settings" : "text";
}

type NameKind = "password" | "key" | "any_password" | "any_key";

function kindOfName(name: string): NameKind | null {
  const words = name
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .replace(/[.-]/g, "_")
    .toLowerCase();
  // Only the last words count: `password_reset_token` is a token.
  const last = words.replace(/_?(?:prod(?:uction)?|dev|staging|live|value|b(?:ase)?64|base|data|\d+)$/, "");
  if (PASSWORD_NAME.test(last)) return "password";
  if (PUBLIC_NAME.test(last) || ABOUT_A_SECRET.test(last)) return null;
  if (KEY_NAME.test(last)) return "key";
  if (ANY_PASSWORD_NAME.test(last)) return "any_password";
  return ANY_KEY_NAME.test(last) ? "any_key" : null;
}

/** The less that the name and the file say, the more the value must look as if it were made up by a machine. */
function isSecretValue(value: string, name: NameKind, isSetting: boolean, isLabel: boolean): boolean {
  if (value.length < 3 || isPlaceholder(value) || NOT_A_SECRET.test(value)) return false;
  const isOneWord = !/\s/.test(value);
  const isMixed = isOneWord && /\p{L}/u.test(value) && /\d/.test(value);
  const isRandom = isMixed && value.length >= 16 && /\d[a-z]+\d+[a-z]+\d|\d.*[A-Z][a-z]+[A-Z]{2}/i.test(value);
  if (name === "any_key") return isRandom;
  if (isLabel || name === "any_password") return isMixed && /^[!-~]{8,}$/.test(value);
  if (isSetting) return name === "password" || (isOneWord && value.length >= 8);
  // `RESET_TOKEN = "reset_token"` and `password: "new-password"` name things.
  const isAboutSecrets = SPEAKS_OF_SECRETS.test(value);
  if (name === "key") return (isMixed && value.length >= 12) || (/^[\w-]{16,}$/.test(value) && !isAboutSecrets);
  const isName = isAboutSecrets && (value.length < 12 || value.split(/[_.:/-]|(?<=[a-z])(?=[A-Z])/).length === 2);
  const isPhrase = /^[a-z]+(?: [a-z]+){2,}$/.test(value) && !isAboutSecrets;
  return value.length >= 6 && (isMixed || isPhrase || (/^[!-~]+$/.test(value) && !isName));
}

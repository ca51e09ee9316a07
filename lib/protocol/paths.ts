import { MAX_PATH_CHARS } from "./limits";
import { type Refusal, type Result, refuse, succeed } from "./result";
import { countCharacters, shorten } from "./unicode";

const PROTECTED_TREES = new Set(["secrets", ".ssh", ".aws", ".git", ".papa-yu", ".env"]);
const PROTECTED_NAME = /^\.(npmrc|netrc|envrc)$|^id_(rsa|ecdsa|ed25519)|\.(pem|key|p12|pfx)$/;
/** Brackets and underscores alone are no marks: `[id]`, `(shop)` and `__tests__` are real names. */
const MARKED_UP = /^[`*]|[`*]$|^(?:#+|[->]) |^(["']).*\1$|^“.*”$|^<.*>$|^\[[^\]]*\]\(.*\)$|^(_{1,2})[^_].*\.[a-z]+\2$/;
/** Files that tools keep credentials in. A backup of one counts too. */
const CREDENTIAL_FILES = [
  /\.(pgpass|my\.cnf|mylogin\.cnf|git-credentials|htpasswd|htdigest|pypirc|dockercfg|terraformrc|s3cfg|boto|\w+_history)/,
  /\.(msmtprc|fetchmailrc|databrickscfg|dockerconfigjson|sentryclirc|smbcredentials|ftpconfig|pg_service\.conf|passwd|token)/,
  // The copies of protected files.
  /\.(npmrc|netrc|envrc|pgpass)[._-]\w+|[^/]*\.(pem|key|p12|pfx|tfstate\.\d+)(?=\.(bak|backup|old|orig)$|~$)/,
  /([^/]*[._-])?(password|pass|token|api[_-]?keys?)\.txt|^passwords\.(txt|csv)|(key|keystore|signing)\.properties|sftp(-config)?\.json|secring\.gpg/,
  /pgpass\.conf|_netrc|id_dsa|rclone\.conf|wp-config\.php|local\.settings\.json|\.dev\.vars|\.vault[_-]\w+(\.txt)?/,
  /[^/]*\.(env|flaskenv|tfvars(\.json)?|tfstate|kubeconfig|secrets?|jks|keystore|keytab|ppk|p8|kdbx|ovpn|publishsettings)/,
  /\.env[_-][^/]*|[^/]+\.env\.(local|prod\w*|dev\w*|staging)|kubeconfig(\.ya?ml)?/,
  /([^/]*[._-])?(credentials?|secrets?)(\.\w+)?\.(json|ya?ml|toml|ini|xml|csv|txt|properties|conf|cfg)|(\.|aws[_-])?credentials/,
  /(client_secret|[^/]*service[_-]?account|[^/]*firebase-adminsdk)[^/]*\.json|[^/]*accesskeys\.csv/,
  /^auth\.json|\.\w+\/auth\.json|\.docker\/config\.json|\.kube\/config|\.m2\/settings(-security)?\.xml|\.config\/gh\/hosts\.yml|(\.gnupg|\.azure|\.oci|\.config\/gcloud)\/.+/,
];
const CREDENTIAL_FILE = new RegExp(
  `(^|/)(${CREDENTIAL_FILES.map(({ source }) => source).join("|")})(\\.(bak|backup|old|orig)|~)?$`,
);
const TEMPLATE_NAME = /(^|[/._-])(example|sample|template|dist)([._-][^/]*)?$/;
/** A dot starts a tool's cache there, and a file that lies right in `vendor` is the project's own. */
const DEPENDENCY =
  /(^|\/)((node_modules|bower_components|site-packages|dist-packages)\/(\.pnpm\/)?[^./]|(vendor|Pods)\/[^./][^/]*\/)/;
const ENV_TEMPLATE = /\.(example|sample|template)$/;

/** The one spelling of a workspace path: forward slashes, and no empty or `.` segment. Links are not looked at. */
export function normalizePath(raw: string): Result<string> {
  const slashed = raw.replaceAll("\\", "/");
  const segments = slashed.split("/").filter((segment) => segment !== "" && segment !== ".");
  const path = segments.join("/");
  const reason = whyInvalid(slashed, segments);
  if (reason) return invalidPath(raw, reason);
  const length = countCharacters(path);
  if (length > MAX_PATH_CHARS) {
    return refuse("ERR_PATH_TOO_LONG", `The path has ${length} characters, and the limit is ${MAX_PATH_CHARS}.`);
  }
  return succeed(path);
}

/** An action's path in its normal spelling, or as it was written if it has none. */
export function pathOf({ path }: { path: string }): string {
  const normal = normalizePath(path);
  return normal.ok ? normal.value : path;
}

/** A path in its normal spelling, if it is valid and its name is not protected. */
export function checkPath(raw: string, namesFile: boolean): Result<string> {
  const path = normalizePath(raw);
  if (!path.ok) return path;
  if (isProtectedPath(path.value)) return refuseProtected(`${path.value} is`);
  const reason = whyMangled(raw, namesFile);
  return reason ? invalidPath(raw, reason) : path;
}

/** `subject` ends in its verb: "a.key is", or "src holds a.key, which is". */
export function refuseProtected(subject: string): Refusal {
  return refuse(
    "ERR_PROTECTED_PATH",
    `${subject} protected, since it may hold secrets or tool state; change it by hand.`,
  );
}

/** Why a path that a system would accept is surely not the name that was meant; null if it may be. */
function whyMangled(raw: string, namesFile: boolean): string | null {
  if (/^[\s\u200b]|[\s\u200b]$/.test(raw)) return "starts or ends with a space";
  if (MARKED_UP.test(raw)) return "has Markdown marks or quotes around it";
  if (/^(?:file:|[a-z][a-z0-9+.-]+:[\\/])/i.test(raw)) return "is a URL";
  return namesFile && /[\\/]\.?$/.test(raw) ? "ends with a slash, as only a folder's may" : null;
}

function invalidPath(raw: string, reason: string): Refusal {
  const shown = JSON.stringify(shorten(raw, 80));
  return refuse("ERR_INVALID_PATH", `The path ${shown} ${reason}. Give a path relative to the workspace.`);
}

function whyInvalid(slashed: string, segments: string[]): string | null {
  const first = segments[0] ?? "";
  if (/\p{Cc}/u.test(slashed)) return "holds a control character";
  if (!slashed.isWellFormed()) return "holds half a character";
  if (slashed.startsWith("/")) return "is absolute";
  if (segments.every((segment) => segment.trim() === "")) return "names no file or folder";
  if (first === "~") return "starts at the home folder";
  if (/^[a-z]:/i.test(first)) return "starts with a drive letter";
  if (segments.includes("..")) return "has a `..` segment";
  return null;
}

/** Whether a normalised path may hold secrets or tool state, going by its name alone. */
export function isProtectedPath(path: string): boolean {
  const segments = path.split("/").map(foldName);
  if (segments.some((segment) => PROTECTED_TREES.has(segment))) return true;
  const name = segments.at(-1) ?? "";
  return PROTECTED_NAME.test(name) || (name.startsWith(".env.") && !ENV_TEMPLATE.test(name));
}

/** Whether a normalised path is a well-known file of credentials. Unlike a protected one, the user may send and edit it. */
export function isCredentialPath(path: string): boolean {
  const folded = path.toLowerCase();
  return CREDENTIAL_FILE.test(folded) && !TEMPLATE_NAME.test(folded);
}

/** Whether a path lies in an installed package, such as `node_modules/x/index.js`. */
export function isDependencyPath(path: string): boolean {
  return DEPENDENCY.test(path);
}

/** Some file systems ignore letter case, and Windows also ignores dots and spaces that end a name. */
function foldName(name: string): string {
  return name
    .toUpperCase()
    .toLowerCase()
    .replace(/(?<![. ])[. ]+$/, "");
}

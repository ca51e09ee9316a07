// The schema drops the keys that it does not know. Most are remarks; these checks find the ones that are not.

import { editsOf } from "../action-kinds";
import { isRecord } from "../is-record";
import type { Action } from "../reply";
import { shorten } from "../unicode";

type Fields = Record<string, unknown>;

/** Keys that would change what is written, each with the values that say nothing new. Case, `_` and `-` don't count. */
const MEANINGFUL: [key: RegExp, plain: RegExp | null, only?: "whole"][] = [
  [/^(?:content|file|transfer|patch)?(?:encoding|charset)$/, /^(?:utf-?8|(?:us-)?ascii|text|plain|none|raw|string)$/i],
  [
    /^(?:is)?(?:base64|binary|escaped|gzip|compressed|executable|regexp?|append|prepend|dryrun|symlink)(?:encoded)?$/,
    null,
  ],
  [/^(?:contentbase64|useregexp?|ignorecase|caseinsensitive|wholewords?|flags|linktarget|bom)$/, null],
  [/^(?:replaceall|all|global|allowmultiple|multiple|alloccurrences)$/, null],
  [/^(?:count|expectedreplacements|occurrences?|occurence|nth)$/, /^1$/],
  [
    /^(?:(?:file|write)?mode|chmod|permissions?)$/,
    /^(?:(?:0o?|100)?644|420|w|write|overwrite|create|replace|text|apply|exact|edit|patch)$/i,
  ],
  [
    /^(?:op|operation|position|where|insert)$/,
    /^(?:(?:replace|write|overwrite|create|add|update|modify|edit|patch|delete|remove|move|rename)(?:_file|_dir)?|(?:line )?\d+)$/i,
  ],
  [
    /^(?:(?:content|edit)?(?:type|format)|action)$/,
    /^(?!base64|hex$|regexp?$|append|prepend|insert.?(?:after|before))/i,
  ],
  [/^(?:insert(?:after|before|at|line)|newpath|newname|renameto|moveto|movepath|dest(?:ination)?|to)$/, null],
  [/^(?:eol|lineendings?|newline)$/, /^(?:lf|\n|keep|preserve|auto)$/i],
  [/^(?:new|more|extra|additional)?(?:content|patch|diff|edits|before|after)(?:part)?\d*$/, null],
  [/^(?:oldstring|new(?:string|str|text|code)|contents|paths)$/, null],
  // Beside an edit or a patch, a line number is only a hint. Beside a whole text or a deletion, it would make that a part.
  [/^(?:(?:start|end|at)?line(?:number)?|(?:line)?range|offset)$/, null, "whole"],
  [/^lines$/, /^\d+$/, "whole"],
];
/** For these, it is `false` that would change the meaning. */
const MEANINGFUL_IF_FALSE = /^(?:recursive|casesensitive)$/;

const READ_AT_TOP = ["actions", "summary", "context_requests", "memory_patch"];
const NAMES_FILE = /^(?:path|file|filename|filepath)$/;
const CARRIES_CHANGE =
  /^(?:(?:new)?(?:contents?|code)|patch|diff|edits|before|after|(?:old|new)(?:string|str|text)|old|search|replace|to)$/;
/** A kind of action, or a verb that needs nothing but a path. */
const COMMAND = /^(?:[A-Z]+_(?:FILE|DIR)|(?:[dD]elete|[rR]emove)(?:_?(?:files?|dirs?))?)$/;
const FILE_NAME = /^[\w./-]+\.\w+$/;
/** A patch, or actions that were turned into a string. */
const CHANGE_AS_TEXT = /^(?:\*\*\* Begin Patch|\+\+\+ .*\n@@|[[{]\s*(?:\{\s*)?"kind"\s*:)/m;
const MAX_DEPTH = 5;

/** The place of a key that would change what an action does, and that the schema left out of the `parsed` one. */
export function findMeaningfulKey(top: Fields, actions: unknown, parsed: Action[]): string | null {
  const shared = Object.keys(top).find((key) => /^(?:encoding|dry_?run)$/i.test(key) && isMeaningful(key, top));
  if (shared && parsed.length > 0) return shared;
  for (const [index, read] of parsed.entries()) {
    const action = (actions as Fields[])[index] ?? {};
    // An action with no edits has a code of its own.
    if (read.kind === "EDIT_FILE" && editsOf(read).length === 0) continue;
    // A deletion may quote the text that it deletes.
    const own = meaningfulIn(action, read.kind === "DELETE_FILE" ? { ...read, content: "" } : read);
    if (own) return `actions[${index}].${own}`;
    for (const [at, readEdit] of editsOf(read).entries()) {
      const edit = (action.edits as Fields[])[at] ?? {};
      const elsewhere = Object.keys(edit).find(
        (key) => NAMES_FILE.test(plain(key)) && edit[key] && edit[key] !== action.path,
      );
      const key = meaningfulIn(edit, readEdit) ?? elsewhere;
      if (key) return `actions[${index}].edits[${at}].${key}`;
    }
  }
  return null;
}

/** The place of a change that stands outside the list of actions, and is neither a copy of one in it nor a remark on one. */
export function findStrayAction(top: Fields, actions: unknown): string | null {
  const listed = Array.isArray(actions) ? actions.filter(isRecord) : [];
  const isListed = (path: unknown): boolean => listed.some((action) => action.path === path);
  const isUnlistedFile = (path: unknown): boolean =>
    typeof path === "string" && FILE_NAME.test(path) && !isListed(path);
  let copies: Set<string> | undefined;
  const isCopy = (fields: Fields): boolean => {
    copies ??= new Set(listed.flatMap((action) => [action, action.edits].flat()).map((each) => JSON.stringify(each)));
    return copies.has(JSON.stringify(fields));
  };
  const holdsStray = ([key, value]: [string, unknown], depth = 0): boolean => {
    if (value === actions || depth > MAX_DEPTH) return false;
    if (COMMAND.test(key) && [value].flat().some(isUnlistedFile)) return true;
    if (typeof value === "string") {
      if (FILE_NAME.test(key)) return value.includes("\n") && !isListed(key);
      return CHANGE_AS_TEXT.test(value) && !listed.some(({ path }) => value.includes(`${path}`));
    }
    if (isRecord(value) && asksForChange(value, isListed)) return !isCopy(value);
    return isNested(value) && Object.entries(value).some((inner) => holdsStray(inner, depth + 1));
  };
  if (asksForChange(top, isListed)) return "the top level";
  const [key] = Object.entries(top).find((entry) => !READ_AT_TOP.includes(entry[0]) && holdsStray(entry)) ?? [];
  if (key !== undefined) return `\`${shorten(key, 40)}\``;
  const inActions = listed.flatMap(({ edits, ...rest }) => Object.entries(rest));
  return inActions.some((entry) => isNested(entry[1]) && holdsStray(entry)) ? "a key of another action" : null;
}

/** Whether an object says what to do to a file, rather than only naming one, or naming what a listed action does. */
function asksForChange(fields: Fields, isListed: (path: unknown) => boolean): boolean {
  const keys = Object.keys(fields).filter((key) => !isEmpty(fields[key]));
  const payload = keys.filter((key) => CARRIES_CHANGE.test(plain(key)));
  const pathKey = keys.find((key) => NAMES_FILE.test(plain(key)));
  if (pathKey === undefined) return payload.length > 0 && keys.includes("anchor");
  // A remark may quote the `code` that it is about.
  if (isListed(fields[pathKey]) && fields.kind === undefined) return payload.some((key) => key !== "code");
  const command = fields.kind ?? fields.type ?? fields.action ?? fields.op ?? fields.operation;
  return payload.length > 0 || (typeof command === "string" && COMMAND.test(command));
}

function isNested(value: unknown): value is object {
  return typeof value === "object" && value !== null;
}

function meaningfulIn(fields: Fields, read: object): string | undefined {
  const key = Object.keys(fields).find((each) => !Object.hasOwn(read, each) && isMeaningful(each, fields));
  return key && shorten(key, 40);
}

function isMeaningful(key: string, fields: Fields): boolean {
  const [name, value] = [plain(key), fields[key]];
  if (MEANINGFUL_IF_FALSE.test(name)) return value === false;
  const destination = fields.kind === "MOVE_FILE" ? fields.to : fields.path;
  if (isEmpty(value) || value === destination) return false;
  return MEANINGFUL.some(
    ([pattern, plainValue, only]) =>
      pattern.test(name) &&
      (only === undefined || !isEmpty(fields.content) || fields.kind === "DELETE_FILE") &&
      (typeof value === "object" || !plainValue?.test(String(value))),
  );
}

function isEmpty(value: unknown): boolean {
  return !value || (Array.isArray(value) && value.length === 0);
}

function plain(key: string): string {
  return key.toLowerCase().replace(/[-_]/g, "");
}

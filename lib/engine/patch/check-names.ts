import { normalizePath } from "../../protocol/paths";
import { shorten } from "../../protocol/unicode";
import { type Failure, failureOf } from "../failure";
import { type Snapshots, snapshotAt } from "../snapshot";
import { namesIn, type PatchHead, VERSION_MARK } from "./patch-head";

/** What people and models write in a header where any name will do. */
const STAND_IN =
  /^(?:(?:path\/to\/)?(?:[ab]|old|new|orig(?:inal)?|modified|before|after|updated|current|(?:old_?|new_?|original_?|modified_?)?file(?:name|\d)?|path)(?:\.\w+)?|(?:\/tmp|\/dev|\/proc)\/.*|<.*>|\W*)$/i;
const NOT_EXECUTABLE = "The patch asks for an executable file, but a new file gets the usual mode; use `chmod +x`.";

/** Names in a patch's headers that may be a loose spelling of its path, or another file. Only the disk can tell. */
export function doubtfulNames(head: PatchHead, path: string): string[] {
  return otherNames(head, path).flatMap((name) => {
    const normal = normalizePath(name);
    return normal.ok && isLooseFor(name, path) ? normal.value : [];
  });
}

/** The failure of a patch whose headers all name another file than its action does. */
export function checkNames(head: PatchHead, path: string, snapshots: Snapshots): Failure | null {
  const own = snapshotAt(snapshots, path)?.real_path;
  const isAnotherFile = (name: string): boolean => {
    const found = snapshotAt(snapshots, name);
    return found ? "size" in found.entry && found.real_path !== own : false;
  };
  const names = otherNames(head, path);
  const [name] = names;
  if (name === undefined || !names.every((each) => !isLooseFor(each, path) || isAnotherFile(each))) return null;
  const message = `The patch's headers name ${shorten(name, 240)}, but its action's path is ${path}; make the two agree.`;
  return failureOf({ code: "ERR_PATCH_NOT_UNIFIED", message });
}

/** What a patch's headers ask for in vain: a new name in `+++`, since only git's headers move a file, or a mode. */
export function headWarnings(head: PatchHead, path: string): string[] {
  const warnings: string[] = [];
  const [older, newer] = namesIn(head).map(plain);
  if (head.to === null && older === plain(path) && newer !== undefined && !isLooseFor(newer, path)) {
    warnings.push(
      `The patch's \`+++\` line names ${shorten(newer, 240)}, but the file keeps its name; only \`rename to\` moves it.`,
    );
  }
  if (head.isExecutable) warnings.push(NOT_EXECUTABLE);
  return warnings;
}

/** Empty if any header gives the path itself. */
function otherNames(head: PatchHead, path: string): string[] {
  const names = namesIn(head).map(plain);
  const written = head.path === null ? head.labels.map(plain) : [];
  return [...names, ...written].includes(plain(path)) ? [] : names;
}

/** A header may drop or add leading folders, name a backup such as `x.orig`, or name nothing real. */
function isLooseFor(name: string, path: string): boolean {
  const own = plain(path).toLowerCase();
  const bare = name.replace(VERSION_MARK, "").toLowerCase();
  const endsAlike = (each: string): boolean => `/${own}`.endsWith(`/${each}`) || each.endsWith(`/${own}`);
  return endsAlike(name.toLowerCase()) || endsAlike(bare) || STAND_IN.test(name) || !/[./]|file$/i.test(name);
}

function plain(name: string): string {
  return name
    .normalize()
    .replaceAll("\\", "/")
    .replace(/^(?:\.\/)+/, "");
}

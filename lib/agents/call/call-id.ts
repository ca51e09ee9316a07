import path from "node:path";
import { sha256 } from "../../protocol/sha256";
import { type EditCall, withPaths } from "./edit-call";

/** A shorter id, such as a local model's `call_1`, comes up again in other sessions. */
export const UNIQUE_ID_CHARS = 20;

type Identity = Pick<EditCall, "agent" | "session" | "call_id" | "actions">;

/**
 * What tells a call from others, alike in a log and in a hook. The call's own id is best, since a resumed session
 * copies its calls. But the hooks of Codex and Gemini CLI are not told the id that the log has, and aider has none.
 * Those go by their session and content, and `canRepeat`: each repeat is then a trace of its own.
 */
export function keyOfCall({ agent, session, call_id, actions }: Identity): { key: string; canRepeat: boolean } {
  const isUnique = call_id.length >= UNIQUE_ID_CHARS;
  if (agent.hasStableIds === "if_long" ? isUnique : agent.hasStableIds) {
    return { key: sha256(JSON.stringify([agent.name, isUnique ? null : session, call_id])), canRepeat: false };
  }
  // One may give a path whole where the other gives it from the working folder.
  const content = withPaths(actions, (file) => path.win32.basename(file));
  return { key: sha256(JSON.stringify([agent.name, session, content])), canRepeat: true };
}

/** The id of the trace for a key, after `repeat` earlier calls with the same one. */
export function traceIdOf(key: string, repeat: number): string {
  return sha256(`${key} ${repeat}`).replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, "$1-$2-$3-$4-$5");
}

/** Gives a key its first trace id, then its second, and so on. */
export function countingRepeats(): (key: string) => string {
  const repeats = new Map<number, number>();
  return (key) => {
    // A number takes a fraction of a string's memory, and 52 bits tell the edits of any file apart.
    const short = Number.parseInt(key.slice(0, 13), 16);
    const repeat = repeats.get(short) ?? 0;
    repeats.set(short, repeat + 1);
    return traceIdOf(key, repeat);
  };
}

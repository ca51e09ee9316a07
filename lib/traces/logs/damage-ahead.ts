// Parsing the files that edits left is the largest cost of a long import, so another thread does it a batch ahead.
import { findDamage } from "../../damage/find-damage";
import type { Damage, DamageFinder } from "../../engine/damage";
import { Thread } from "../../system/thread";
import type { CallFiles } from "../agents/edit-call";
import type { DAMAGE_TASKS } from "./damage-main";

/** A log with less text than one batch is not worth a thread. */
const BATCH_CHARS = 400_000;
const BATCH_EDITS = 200;

type Question = Parameters<DamageFinder>;

interface Batch<Edit> {
  edits: Edit[];
  questions: Question[];
  answers: Promise<Damage[][]> | null;
}

/** The same edits in the same order, each with a judge that may know its answer already. Only new ones are asked about. */
export async function* withDamageAhead<Edit extends { files: CallFiles }>(
  edits: AsyncIterable<Edit>,
  isNew: (edit: Edit) => boolean,
): AsyncGenerator<[Edit, DamageFinder]> {
  const thread = new Thread<typeof DAMAGE_TASKS>("damage-helper.js");
  let sent: Batch<Edit> = { edits: [], questions: [], answers: null };
  let next: Batch<Edit> = { edits: [], questions: [], answers: null };
  let chars = 0;
  try {
    for await (const edit of edits) {
      next.edits.push(edit);
      const asks = isNew(edit);
      for (const [file, { before, after }] of edit.files) {
        chars += (before?.length ?? 0) + (after?.length ?? 0);
        if (asks && typeof after === "string") next.questions.push([file, before ?? null, after]);
      }
      if (chars < BATCH_CHARS && next.edits.length < BATCH_EDITS) continue;
      const answers = await sent.answers;
      // If the thread has failed, everything is judged here from then on.
      if (next.questions.length > 0 && answers?.length !== 0) {
        next.answers = thread.run("findEach", [next.questions]).catch(() => []);
      } else if (answers?.length === 0) {
        next.answers = sent.answers;
      }
      yield* await judged(sent);
      [sent, next, chars] = [next, { edits: [], questions: [], answers: null }, 0];
    }
    yield* await judged(sent);
    yield* await judged(next);
  } finally {
    thread.stop();
  }
}

async function judged<Edit>({ edits, questions, answers }: Batch<Edit>): Promise<[Edit, DamageFinder][]> {
  const known = (await answers) ?? [];
  const judge: DamageFinder = (...asked) =>
    known[questions.findIndex((question) => question.every((part, at) => part === asked[at]))] ?? findDamage(...asked);
  return edits.map((edit) => [edit, judge]);
}

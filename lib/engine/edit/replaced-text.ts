// Edits run in order, so `north` → `south` and then `south` → `north` is no swap: both names end as `north`.
import type { Edit } from "../../protocol/reply";
import { shorten } from "../../protocol/unicode";
import type { Span } from "../text/lines";
import { commonEnds } from "../text/similarity";
import type { Suspicion } from "./suspicions";

/** The characters that one `replace_all` changed in one place. Those that it wrote back as they were don't count. */
interface Written extends Span {
  edit: Edit;
}

export class ReplacedText {
  /** In the file's order. */
  private written: Written[] = [];

  /** Follows a splice of these spans. What it overwrites is forgotten. */
  shift(spans: Span[], length: number): void {
    let [next, growth] = [0, 0];
    this.written = this.written.filter((each) => {
      for (let span = spans[next]; span && span.end <= each.start; span = spans[++next]) {
        growth += length - (span.end - span.start);
      }
      if ((spans[next]?.start ?? each.end) < each.end) return false;
      each.start += growth;
      each.end += growth;
      return true;
    });
  }

  /** Notes a `replace_all` that has just been made at these offsets of the older text. */
  add(edit: Edit, starts: number[]): void {
    const { before, after } = edit;
    let [head, tail] = commonEnds(before, after);
    // `users` → `user` only cuts an end off, and what is left is all that it made.
    if (head === after.length || tail === after.length) [head, tail] = [0, 0];
    const added = starts.map((old, index) => {
      const start = old + index * (after.length - before.length);
      return { start: start + head, end: start + after.length - tail, edit };
    });
    this.written = this.written.concat(added).sort((a, b) => a.start - b.start);
  }

  /**
   * Suspects a `replace_all` that takes both what an earlier one wrote and other text. One that takes only the former
   * makes no two things one: that is how a swap goes through a third name.
   */
  suspect({ before }: Edit, starts: number[]): Suspicion | null {
    let next = 0;
    const origins = starts.map((start) => {
      while ((this.written[next]?.end ?? Number.POSITIVE_INFINITY) <= start) next += 1;
      const near = this.written[next];
      if (!near || near.start >= start + before.length) return null;
      return near.edit.after === before || !near.edit.before.includes(before) ? near.edit : null;
    });
    const index = origins.findIndex((origin) => origin !== null);
    const [earlier, start = 0] = [origins[index], starts[index]];
    if (!earlier || origins.every((origin) => origin === earlier)) return null;
    const [own, other] = [before, earlier.before].map((text) => JSON.stringify(shorten(text, 40)));
    const message = `This \`replace_all\` of ${own} also takes what the earlier one made of ${other}, so the two would become one; put it first, or swap through a third name.`;
    return { cause: "chained", message, start, end: start + before.length };
  }
}

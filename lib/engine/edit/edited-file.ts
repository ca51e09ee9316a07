import { type FileText, fileTextOf, spliceText } from "../text/file-text";
import type { Span } from "../text/lines";
import type { View } from "../text/view";
import { ChunkedText } from "./chunked-text";
import { ReplacedText } from "./replaced-text";

/** Cutting a file into chunks costs about as much as a few edits of the whole, and a small file gains nothing. */
const CUTTING = { afterEdits: 4, fromChars: 64_000, chunkChars: 8000 };

/** A file while edits run on it, one after another. A large one that gets many is cut into chunks on the way. */
export class EditedFile {
  private readonly bom: string;
  private body: FileText | ChunkedText;
  private edits = 0;
  /** What each `replace_all` so far has written, where it now lies. */
  readonly replaced = new ReplacedText();

  constructor(
    text: string,
    private readonly cutting = CUTTING,
  ) {
    this.body = fileTextOf(text);
    this.bom = this.body.bom;
  }

  /** The whole file, with its BOM and endings. */
  get text(): string {
    return this.bom + this.body.raw;
  }

  /** What the next edit sees. It holds until the next `splice`. */
  viewForEdit(): View {
    const { afterEdits, fromChars, chunkChars } = this.cutting;
    this.edits += 1;
    if (this.body instanceof ChunkedText) return this.body.length === 0 ? "" : this.body;
    if (this.edits <= afterEdits || this.body.view.length < fromChars) return this.body.view;
    this.body = new ChunkedText(this.body.raw, chunkChars);
    return this.body;
  }

  /** As `spliceText`. */
  splice(spans: Span[], replacement: string): void {
    this.replaced.shift(spans, replacement.length);
    if (this.body instanceof ChunkedText) this.body.splice(spans, replacement);
    else this.body = spliceText(this.body, spans, replacement);
  }
}

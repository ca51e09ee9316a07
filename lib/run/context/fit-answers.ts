// Finds room for what the model has asked for: in this round, and in earlier ones.

import type { LineRange } from "../../engine/failure";
import { withholdSecrets } from "../../secrets/gate";
import {
  ALL_LINES,
  type Ask,
  type Context,
  type ContextFile,
  covers,
  currentHashes,
  isNamed,
  isWantedWhole,
  type Search,
} from "./context";
import { sizeOf } from "./file-block";
import { type Fitting, NO_ROOM, notSentBlock } from "./packer";

const HEADINGS = { search: "SEARCH", folder: "FOLDER", diff: "GIT" };

export function searchBlock({ kind, title, text }: Search): string {
  return `${HEADINGS[kind ?? "search"]} ${title}:\n${text}`;
}

function nameOf({ kind, title }: Search): string {
  return kind === "diff" ? "git's changes" : `the ${kind ?? "search"} ${title}`;
}

export function logsBlock({ logs }: Context): string {
  return logs === null ? "" : `LOGS (the last check):\n${withholdSecrets(logs)}`;
}

export function environmentBlock({ environment }: Context): string {
  return environment ? `ENVIRONMENT:\n${environment}` : "";
}

function sentBlock(what: string): string {
  return `ALREADY_SENT[${what}]: it stands above, and has not changed.`;
}

/** The smallest come first, so that one large request can't crowd out many. Whole files go last. */
export function fitNewAnswers(fitting: Fitting): void {
  const { context, packer, budget, request } = fitting;
  const asks = context.asked ?? [];
  const fileAsks = asks.flatMap((ask) => {
    if (ask.type !== "file") return [];
    const file = context.files.find(({ path }) => path === ask.path);
    const reason = packer.leftOut.get(ask.path);
    if (reason) packer.notices.push(notSentBlock(ask.path, reason));
    return file ? [{ file, range: ask.range, size: sizeOf(file, ask.range ?? ALL_LINES) }] : [];
  });
  fileAsks.sort((first, second) => first.size - second.size);
  for (const { file, range, size } of fileAsks) if (range) fitRange(fitting, file, range, size);
  for (const ask of asks) if (ask.type !== "file") fitText(fitting, ask);

  const tooLarge = fileAsks.filter(({ file, range }) => !range && !fitWhole(fitting, file));
  tooLarge.forEach(({ file, size }, index) => {
    packer.addCut(file, [], Math.min(budget.max_file_chars, packer.room / (tooLarge.length - index)), request);
    packer.missing += size - packer.taken(file);
    packer.notices.push(notSentBlock(`the whole of ${file.path}`, `its ${size} characters do not fit; ask for lines`));
  });
}

function fitRange({ packer }: Fitting, file: ContextFile, range: LineRange, size: number): void {
  if (packer.addLines(file, [range])) return;
  const before = packer.taken(file);
  packer.addCut(file, [range]);
  packer.missing += size - (packer.taken(file) - before);
  packer.notices.push(notSentBlock(`some of the lines that you asked for in ${file.path}`, NO_ROOM));
}

function fitText(fitting: Fitting, ask: Exclude<Ask, { type: "file" }>): void {
  const { context, packer } = fitting;
  if (ask.type === "search") {
    const search = context.searches.find(({ title }) => title === ask.title);
    if (search && packer.held(searchBlock(search))) packer.notices.push(sentBlock(nameOf(search)));
    if (search) packer.missing += fitSearch(fitting, search);
    return;
  }
  const text = ask.type === "logs" ? logsBlock(context) : environmentBlock(context);
  if (packer.held(text)) packer.notices.push(sentBlock(ask.type));
  if (!packer.addText(text)) packer.missing += text.length;
}

/** False if the file is too large for the room that is left. */
function fitWhole(fitting: Fitting, file: ContextFile): boolean {
  const { packer } = fitting;
  if (packer.shows(file, [ALL_LINES])) {
    if (packer.taken(file) === 0) packer.notices.push(sentBlock(file.path));
    return true;
  }
  if (mayHoldWhole(fitting, file)) return packer.addLines(file, [ALL_LINES]);
  packer.missing += sizeOf(file);
  return true;
}

/** The limit on files counts those that the model holds whole because it asked. */
function mayHoldWhole({ context, packer, budget: { max_files } }: Fitting, file: ContextFile): boolean {
  const others = context.files.filter(
    (other) => other.origin === "requested" && isWantedWhole(other) && packer.shows(other, [ALL_LINES]),
  );
  if (file.origin !== "requested" || others.length < max_files) return true;
  packer.leftOut.set(file.path, `over the limit of ${max_files} whole files; a range of lines does not count as one`);
  return false;
}

/** Gives the number of characters that found no room. */
function fitSearch({ context, packer }: Fitting, search: Search): number {
  const what = nameOf(search);
  const hashes = currentHashes(context);
  const excerpts = (search.excerpts ?? []).filter(({ path, sha256 }) => hashes.get(path) === sha256);
  const charsOf = (parts: { text: string }[]): number => parts.reduce((sum, { text }) => sum + text.length, 0);
  if (!packer.take(what, searchBlock(search))) return charsOf([search, ...excerpts]);
  const dropped = excerpts.filter((excerpt) => !packer.addExcerpt(excerpt));
  if (dropped.length > 0) packer.leftOut.set(`some lines of ${what}`, NO_ROOM);
  return charsOf(dropped);
}

/** What was asked for in earlier rounds, the latest first. A prompt that is extended holds it already. */
export function fitOlderAnswers(fitting: Fitting): void {
  const { context, packer } = fitting;
  const requested = context.files.filter(({ origin }) => origin === "requested").reverse();
  for (const file of [...context.files.filter(isNamed), ...requested]) {
    for (const range of file.ranges.filter((each) => !covers([each], [ALL_LINES]))) {
      const isShown = packer.shows(file, [range]) || packer.addLines(file, [range]);
      if (!isShown && !isNamed(file)) packer.leftOut.set(`some lines of ${file.path}`, NO_ROOM);
    }
  }
  if (context.environment) packer.take("the environment", environmentBlock(context));
  if (context.logs !== null) packer.take("the check's output", logsBlock(context));
  for (const search of context.searches.toReversed()) fitSearch(fitting, search);
  for (const file of requested.filter(isWantedWhole)) {
    if (!packer.shows(file, [ALL_LINES]) && mayHoldWhole(fitting, file)) packer.addLines(file, [ALL_LINES]);
  }
}

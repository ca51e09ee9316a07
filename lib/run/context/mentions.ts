/** Something in a message that may be a path, with the line that a stack trace gives for it. */
export interface Mention {
  name: string;
  line: number | null;
}

const MAX_MENTIONS = 400;
const QUOTED = /[`"'«“]([^`"'»”\n]{1,300})[`"'»”](?:, line (\d+))?/g;
/** Brackets stay, for routes such as `app/[id]/page.tsx`. */
const WORD = /[^\s`"'«»“”<>,;|*]{1,300}/g;
/** What follows a path: `:12` and whatever a tool adds to that, `#L12`, `(12`, or a test's name or `line` after a colon. */
const POSITION = /(?<=\.\w+):(\d+)?.*$|:(\d+)(?::\d+)?$|#L(\d+).*$|\((\d+)$/;
/** What precedes it in a frame of Java or Firefox, or in a Markdown link. */
const LEAD_IN = /^(?:[\w.$/]+[(@](?=[^()]+:\d)|\[[^\]]*\]\(|\[(?=[^[\]]+\]$))/;

/** The words and quoted phrases of a message that could name a file. The caller keeps those that do. */
export function mentionsIn(message: string): Mention[] {
  const quoted = [...message.matchAll(QUOTED)].map(([, name = "", line]) => mentionOf(name, line));
  const words = (message.match(WORD) ?? [])
    .flatMap((word) => [word, word.replace(LEAD_IN, "").replace(/\]$/, "")])
    .map((word) => mentionOf(word, undefined));
  const distinct = new Map([...quoted, ...words].map((mention) => [`${mention.name}:${mention.line}`, mention]));
  // In a long paste, what looks like a path must not lose its place to plain words.
  const looksLikePath = ({ name }: Mention): number => Number(/[./]/.test(name));
  return [...distinct.values()]
    .filter(({ name }) => name !== "")
    .sort((first, second) => looksLikePath(second) - looksLikePath(first))
    .slice(0, MAX_MENTIONS);
}

function mentionOf(word: string, knownLine: string | undefined): Mention {
  const bare = word.replace(/^[(@]+|[).:!?]+$/g, "").replace(/^(?:file|https?):\/\/[^/]*/, "");
  const position = POSITION.exec(bare);
  const line = knownLine ?? position?.[1] ?? position?.[2] ?? position?.[3] ?? position?.[4];
  return { name: bare.slice(0, position?.index).replaceAll("\\", "/"), line: line ? Number(line) : null };
}

import type { Mode } from "./run-state";

export type Intent =
  | { type: "request"; mode: Mode; goal: string }
  /** The user agrees to whatever is waiting. */
  | { type: "approve" }
  | { type: "research"; query: string };

const anyOf = (...lists: string[]): string => `(?:${lists.join("|")})`;

const THE_PLAN = "(?:it|that|this|the (?:plan|changes?|edits?|fix))";
const AGREEMENT = anyOf(
  "[oо][kк]+|okay|okey|k|yes|yeah|yep|yup|y|sure(?: thing)?|alright|absolutely|of course|exactly|lgtm|sgtm|\\+1|👍|👌|✅",
  "(?:(?:thats|that is|all|(?:that |this )?(?:looks|sounds)) )?(?:good|fine|great|right|correct|perfect|cool|nice)(?: (?:to|by) me)?",
  "(?:that )?works(?: for me)?|(?:i )?(?:agreed?|approved?|confirm(?:ed)?)|carry it out|make it so|make the changes?|ship it",
  `(?:lets )?(?:go(?: ahead| on| for it)?|proceed|continue|carry on)(?: with ${THE_PLAN})?`,
  `(?:lets )?do (?:${THE_PLAN}|so)|please do|(?:apply|implement)(?: ${THE_PLAN})?`,
  "окей|да|ага|угу|хорошо|ладно|отлично|супер|норм(?:ально)?|конечно|именно|верно|правильно|годится|пойдет|подходит|принято",
  "(?:согласен|согласна)(?: с планом)?|подтверждаю|одобряю|давай(?:те)?|вперед|поехали|го|с?делаем|применить",
  "(?:с?делай|применяй|примени|продолжай|действуй|выполняй|приступай|реализуй|вноси|запускай)(?:те)?(?: это| план| изменения| правки)?",
);
/** These may stand beside a word of agreement, but agree to nothing alone. */
const COURTESY = anyOf(
  "please|pls|thanks|thank you|then|now|and|just|🙂|😊|🙏|🚀",
  "пожалуйста|спасибо|тогда|так|ну|и|все|можно",
);
const CONFIRMATION = new RegExp(`^(?:${COURTESY} )*${AGREEMENT} (?:${anyOf(AGREEMENT, COURTESY)} )*$`, "u");
const MAX_CONFIRMATION_WORDS = 12;
const MAX_BRIEF_WORDS = 5;

const CREATING = /^(?:create|создай|сгенерируй)[\p{P}]*(?:\s|$)/iu;

const HELPING = "(?:is|are|was|were|does|do|did|has|have|could|should|would)(?:nt)?|cant?|will|wont";
const ASKING = anyOf(
  // "When I save it, …" begins a report.
  `whats?|why|how|which|who|(?:when|where) (?:${HELPING})`,
  "что|чем|(?:для|из за) чего|почему|зачем|как|где|(?:\\S{1,3} )?как(?:о[йем]|ая|ую|и[емх]|ого)|кто|сколько|откуда|куда",
);
// "Do the same" and "should be 7" give orders.
const ASKING_IF = anyOf(`(?!do (?!(?:i|you|we|they|these|those|the \\S+s) )|\\S+ be )(?:${HELPING})`, "\\S+ ли|разве");
const LEAD_IN = "(?:(?:and|but|so|ok|please|а|но|и) )?";
const QUESTION = new RegExp(`^${LEAD_IN}${anyOf(ASKING, ASKING_IF)} `, "u");
/** These ask for an answer even with no question mark, and whatever is pasted after them. */
const EXPLAINING = new RegExp(
  `^${LEAD_IN}(?:(?:can|could) you |можешь |можете )?${anyOf(
    "explain (?:(?:the|this|that|it|your|to me|what|why|how|where|which|when) |(?:\\S+ ){0,2}$)|describe how |(?:tell|show) me ",
    "what does |(?:объясни|поясни)(?:те|ть)? |расска(?:жи|жите|зать) |зачем |что делает ",
  )}`,
  "u",
);
/** These have the form of a question, but ask for a change. */
const POLITE_REQUEST = new RegExp(
  `(?:^| )${anyOf(
    "(?:can|could|would|will) (?:you|we)|(?:can|could) (?:i (?:get|have)|(?:it|this|that) be)|(?:is it|would it be) possible",
    "(?:how|what) about|what if|why not|why dont (?:you|we)|можешь|можете|можно|как насчет|почему бы|что если",
  )} `,
  "u",
);
const CHANGING = / (?:and|then|и) (?:fix|patch|change|add|remove|rename|update|исправь|почини|измени|добавь|удали) /u;
const SENTENCE_END = /(?<=[.!?？])(?<!\b\w\.\w\.)\s+|\s*\n\s*/;
const QUESTION_MARK = /[?？]!*$/;

/** The words of a text, each followed by a space. Letter case and punctuation don't count, and ё is often typed as е. */
function normalizedWords(text: string): string[] {
  const folded = text
    .normalize("NFC")
    .toLowerCase()
    .replaceAll("ё", "е")
    .replace(/['’]|\uFE0F|\p{Emoji_Modifier}/gu, "");
  return (folded.match(/\p{Extended_Pictographic}|[^\p{P}\p{Extended_Pictographic}\s]+/gu) ?? []).map(
    (word) => `${word} `,
  );
}

function onlyAgrees(text: string): boolean {
  const words = normalizedWords(text);
  return words.length <= MAX_CONFIRMATION_WORDS && CONFIRMATION.test(words.join(""));
}

/** Whether a message is made only of words that agree, such as "ok, go ahead". "Right?" doubts. */
export function isConfirmation(message: string): boolean {
  return onlyAgrees(message) && !/[?？]/.test(message);
}

/**
 * Whether a message wants an answer rather than a change. A report that ends in "any ideas?" wants a fix, so each
 * sentence must ask. The model may overrule this either way.
 */
export function isQuestion(message: string): boolean {
  const all = normalizedWords(message).join("");
  if (CHANGING.test(all)) return false;
  if (EXPLAINING.test(all)) return true;
  return message
    .trim()
    .split(SENTENCE_END)
    .every((sentence) => {
      const words = normalizedWords(sentence).join("");
      const asks = QUESTION.test(words) || onlyAgrees(sentence);
      return asks && QUESTION_MARK.test(sentence) && !POLITE_REQUEST.test(words);
    });
}

/** Whether a message, such as "keep it shorter", has too few words to pick files by. */
export function isBrief(message: string): boolean {
  return normalizedWords(message).length <= MAX_BRIEF_WORDS;
}

/** Whether a message, such as "fix it", means nothing without the one before it. */
export function refersBack(message: string): boolean {
  const words = normalizedWords(message);
  const hasPronoun = words.some((word) => /^(?:it|that|this|them|это|его|ее|их) $/u.test(word));
  return words.length === 1 || (isBrief(message) && hasPronoun);
}

/** What a message asks for. The first rule that fits wins. */
export function readMessage(message: string): Intent {
  const text = message.trim();
  const prefix = /^(plan|apply|online):/i.exec(text);
  if (prefix) {
    const word = prefix[1]?.toLowerCase();
    const goal = text.slice(prefix[0].length).trim();
    if (word === "online") return { type: "research", query: goal };
    if (word === "apply" && goal === "") return { type: "approve" };
    return { type: "request", mode: word === "apply" ? "apply" : "plan", goal };
  }
  if (isConfirmation(text)) return { type: "approve" };
  return { type: "request", mode: CREATING.test(text.normalize("NFC")) ? "apply" : "plan", goal: text };
}

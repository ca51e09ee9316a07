import type { Mode } from "./run-state";

export type Intent =
  | { type: "request"; mode: Mode; goal: string }
  /** The user agrees to whatever is waiting. */
  | { type: "approve" }
  | { type: "research"; query: string };

const anyOf = (...lists: string[]): string => `(?:${lists.join("|")})`;

const AGREEMENT = anyOf(
  "ok|okay|okey|k|yes|yeah|yep|yup|y|sure|alright|all right|right|fine|good|great|perfect|lgtm|agreed|approved?|confirm(?:ed)?",
  "(?:looks|sounds) (?:good|fine|great|right)(?: to me)?|(?:lets )?go(?: ahead| on| for it)?|(?:lets )?do (?:it|that|this|so)|please do",
  "apply(?: it| that| this| the (?:plan|changes?))?|proceed|continue|carry on|carry it out|make it so|ship it|👍|👌|✅",
  "ок|окей|да|ага|угу|хорошо|ладно|отлично|конечно|верно|согласен|согласна|подтверждаю|годится|давай(?:те)?|вперед|поехали",
  "(?:с?делай|применяй|примени|продолжай|действуй|выполняй|приступай)(?:те)?(?: это)?|применить",
);
/** These may stand beside a word of agreement, but agree to nothing alone. */
const COURTESY = anyOf("please|thanks|thank you|then|now|and|just|пожалуйста|спасибо|тогда|так|ну|и|все");
const CONFIRMATION = new RegExp(`^(?:${COURTESY} )*${AGREEMENT} (?:${anyOf(AGREEMENT, COURTESY)} )*$`, "u");
const MAX_CONFIRMATION_WORDS = 12;
const MAX_REFERRING_WORDS = 5;

const CREATING = /^(?:create|создай|сгенерируй)[\p{P}]*(?:\s|$)/iu;

const ASKING = anyOf(
  "what|whats|why|how|where|which|who|when|что|почему|зачем|как|где|како[йем]|какая|какие|кто|когда|сколько|откуда|куда",
);
const ASKING_IF = anyOf("is|are|was|were|does|do|did|has|have|can|could|should|will|would|\\S+ ли");
const QUESTION = new RegExp(`^(?:(?:and|but|so|ok|а|но|и) )?${anyOf(ASKING, ASKING_IF)} `, "u");
/** These ask for an answer even with no question mark. */
const EXPLAINING = /^(?:please )?(?:(?:can|could) you )?(?:explain|tell me|объясни|расскажи)(?:те)? /u;
/** These have the form of a question, but ask for a change. */
const POLITE_REQUEST =
  /(?:^| )(?:(?:can|could|would|will) (?:you|we)|(?:how|what) about|what if|why not|why dont (?:you|we)|is it possible|(?:можешь|можете|можно)|как насчет|почему бы|что если) /u;
const CHANGING = / (?:and|then|и) (?:fix|change|add|remove|rename|update|исправь|измени|добавь|удали) /u;

/** The words of a text, each followed by a space. Letter case and punctuation don't count, and ё is often typed as е. */
function plainWords(text: string): string[] {
  const folded = text
    .normalize("NFC")
    .toLowerCase()
    .replaceAll("ё", "е")
    .replace(/['’]|\uFE0F|\p{Emoji_Modifier}/gu, "");
  return (folded.match(/\p{Extended_Pictographic}|[^\p{P}\p{Extended_Pictographic}\s]+/gu) ?? []).map(
    (word) => `${word} `,
  );
}

/** Whether a message is made only of words that agree, such as "ok, go ahead". */
export function isConfirmation(message: string): boolean {
  const words = plainWords(message);
  return words.length <= MAX_CONFIRMATION_WORDS && CONFIRMATION.test(words.join(""));
}

/** Whether a message wants an answer rather than a change. The model may overrule this either way. */
export function isQuestion(message: string): boolean {
  const words = plainWords(message).join("");
  if (CHANGING.test(words)) return false;
  if (EXPLAINING.test(words)) return true;
  return /[?？]\s*$/.test(message) && QUESTION.test(words) && !POLITE_REQUEST.test(words);
}

/** Whether a message, such as "fix it", means nothing without the one before it. */
export function refersBack(message: string): boolean {
  const words = plainWords(message);
  const hasPronoun = words.some((word) => /^(?:it|that|this|them|это|его|ее|их) $/u.test(word));
  return words.length === 1 || (words.length <= MAX_REFERRING_WORDS && hasPronoun);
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

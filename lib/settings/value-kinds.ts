import type { ProtocolVersion } from "../protocol/reply";

/** How a setting's text is read. */
export interface ValueKind<T> {
  /** Ends the sentence "… must be …". */
  expected: string;
  /** Undefined for a text that is no such value. */
  parse(text: string): T | undefined;
}

export const BOOLEAN: ValueKind<boolean> = {
  expected: "1, true, yes, 0, false or no",
  parse: (text) => (/^(1|true|yes)$/i.test(text) ? true : /^(0|false|no)$/i.test(text) ? false : undefined),
};

export const TEXT: ValueKind<string> = {
  expected: "text with no NUL",
  parse: (text) => (text.includes("\0") ? undefined : text),
};

/** What a user calls a model, a prompt or an experiment. It needs no quotes in a shell, a query or an address. */
export const NAME: ValueKind<string> = {
  expected: 'up to 60 letters, digits, ".", "_" and "-", starting with a letter or digit',
  parse: (text) => (/^[\p{L}\p{N}][\p{L}\p{M}\p{N}._-]{0,59}$/u.test(text) ? text.normalize("NFC") : undefined),
};

// Anything else can't go in a header, and the error that says so would quote the key.
export const KEY: ValueKind<string> = {
  expected: "printable ASCII with no spaces",
  parse: (text) => (/^[!-~]+$/.test(text) ? text : undefined),
};

export const WEB_ADDRESS: ValueKind<string> = {
  expected: "an http:// or https:// URL with no user name or password",
  parse(text) {
    if (!/^https?:\/\/\S+$/i.test(text) || !URL.canParse(text)) return undefined;
    const { username, password } = new URL(text);
    return username || password ? undefined : text;
  },
};

export const TEMPERATURE: ValueKind<number> = {
  expected: "a number from 0 to 2",
  parse: (text) => (/^\d*\.?\d+$/.test(text) && Number(text) <= 2 ? Number(text) : undefined),
};

export const PROTOCOL: ValueKind<ProtocolVersion> = {
  expected: "1, 2 or 3",
  parse: (text) => (/^v?[123]$/i.test(text) ? (Number(text.at(-1)) as ProtocolVersion) : undefined),
};

export function oneOf<const Choice extends string>(choices: readonly Choice[]): ValueKind<Choice> {
  return {
    expected: `${choices.slice(0, -1).join(", ")} or ${choices.at(-1)}`,
    parse: (text) => choices.find((choice) => choice === text.toLowerCase()),
  };
}

export const HOSTS: ValueKind<string[]> = {
  expected: "a list of host:port names, separated by commas",
  parse(text) {
    const hosts = text.toLowerCase().match(/[^\s,]+/g) ?? [];
    return hosts.every((host) => /^([\w.-]+|\[[\da-f:.]+\])(:\d{1,5})?$/.test(host)) ? [...hosts] : undefined;
  },
};

/** `key=value`. The value may be empty, which makes a tag. */
export function isLabel(text: string): boolean {
  return /^[^\s=,\p{Cc}]+=\P{Cc}*$/u.test(text);
}

export const LABEL_LIST: ValueKind<string[]> = {
  expected: "a list of key=value labels, separated by commas",
  parse(text) {
    const labels = text.split(",").flatMap((label) => label.trim() || []);
    return labels.every(isLabel) ? labels : undefined;
  },
};

export function wholeNumber(least: number, most: number): ValueKind<number> {
  return {
    expected: `a whole number from ${least} to ${most}`,
    parse: (text) => (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most ? Number(text) : undefined),
  };
}

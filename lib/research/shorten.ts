/** At most `maxChars` characters (code points), the last of them an ellipsis if any were left out. */
export function shorten(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  const characters = [...text.slice(0, 2 * maxChars + 2)];
  if (characters.length <= maxChars) return text;
  const kept = characters.slice(0, maxChars - 1).join("");
  return `${kept.trimEnd()}…`;
}

export function oneLine(text: string): string {
  return text.replace(/[\s\p{Cc}]+/gu, " ").trim();
}

const WORDS = "count total index value result buffer request retry limit name path item config state error".split(" ");

/** Python-like functions from a small vocabulary, so that many lines are nearly alike. The same on every run. */
export function sourceCode(size: number): string {
  let seed = 1;
  const word = (): string => {
    seed = (seed * 48271) % 0x7fffffff;
    return WORDS[seed % WORDS.length] ?? "";
  };
  let text = "";
  for (let number = 0; text.length < size; number += 1) {
    text += `def ${word()}_${number}(${word()}, ${word()}):\n    ${word()} = ${word()}.get("${word()}", ${number})\n`;
    text += `    for ${word()} in ${word()}_${word()}:\n        if ${word()} > ${word()}:\n`;
    text += `            ${word()}.append(${word()}(${word()}))\n    return ${word()}\n\n`;
  }
  return text;
}

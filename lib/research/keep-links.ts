import { fromMarkdown } from "mdast-util-from-markdown";
import { isTangledMarkdown } from "./tangled-markdown";

const MAX_ROUNDS = 3;

type Root = ReturnType<typeof fromMarkdown>;
type Node = Root | Root["children"][number];

/**
 * Turns each image, and each link that `isAllowed` refuses, into its plain words. Code is left alone.
 * A web page could otherwise talk the model into citing any address, or into an image that a browser would fetch.
 */
export function keepLinks(markdown: string, isAllowed: (url: string) => boolean): string {
  let text = markdown;
  // Taking a link out can make a link of the brackets around it, so the result is read again.
  for (let round = 0; round < MAX_ROUNDS && !isTangledMarkdown(text); round++) {
    const unwanted = findUnwanted(fromMarkdown(text), isAllowed);
    if (unwanted.length === 0) return text;
    for (const node of unwanted) {
      text = text.slice(0, node.position?.start.offset) + plainTextOf(node) + text.slice(node.position?.end.offset);
    }
  }
  // Past reason, or past parsing: take away what any link starts with.
  return text.replace(/[[<]/g, "(");
}

/** From the last to the first, so that replacing one moves none that are still to come. */
function findUnwanted(root: Root, isAllowed: (url: string) => boolean): Node[] {
  const unwanted: Node[] = [];
  const waiting: Node[] = [root];
  for (let node = waiting.pop(); node; node = waiting.pop()) {
    const isImage = node.type === "image" || node.type === "imageReference";
    if (isImage || ("url" in node && !isAllowed(node.url))) unwanted.push(node);
    else if ("children" in node) waiting.push(...node.children);
  }
  return unwanted;
}

function plainTextOf(node: Node): string {
  if ("children" in node) return node.children.map(plainTextOf).join("");
  if ("alt" in node) return node.alt ?? "";
  return "value" in node ? node.value : "";
}

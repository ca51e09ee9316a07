import { fromMarkdown } from "mdast-util-from-markdown";

type Root = ReturnType<typeof fromMarkdown>;
type Node = Root | Root["children"][number];

/**
 * Turns each image, and each link that `isAllowed` refuses, into its plain words. Code is left alone.
 * A web page could otherwise talk the model into citing any address, or into an image that a browser would fetch.
 */
export function keepLinks(markdown: string, isAllowed: (url: string) => boolean): string {
  let text = markdown;
  // Taking a link out can make a link of the brackets around it. Each round shortens the text, so the rounds end.
  while (true) {
    const unwanted = findUnwanted(fromMarkdown(text), isAllowed);
    if (unwanted.length === 0) return text;
    for (const node of unwanted.reverse()) {
      text = text.slice(0, node.position?.start.offset) + wordsOf(node) + text.slice(node.position?.end.offset);
    }
  }
}

function findUnwanted(node: Node, isAllowed: (url: string) => boolean): Node[] {
  if (node.type === "image" || node.type === "imageReference") return [node];
  if ((node.type === "link" || node.type === "definition") && !isAllowed(node.url)) return [node];
  return "children" in node ? node.children.flatMap((child) => findUnwanted(child, isAllowed)) : [];
}

function wordsOf(node: Node): string {
  if ("children" in node) return node.children.map(wordsOf).join("");
  if ("alt" in node) return node.alt ?? "";
  return "value" in node ? node.value : "";
}

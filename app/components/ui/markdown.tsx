import { gfmTableFromMarkdown } from "mdast-util-gfm-table";
import { gfmTable } from "micromark-extension-gfm-table";
import type { ReactNode } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import { isTangledMarkdown } from "@/lib/research/tangled-markdown";

/** A link to another site, from text that we do not trust. Any address but http(s) is shown as plain text. */
export function ExternalLink({ href, children }: { href?: string; children?: ReactNode }): ReactNode {
  if (!href || !/^https?:\/\//i.test(href)) return <span>{children}</span>;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer" className="link">
      {children}
    </a>
  );
}

// A model's headings must not take part in the page's outline.
function Heading({ children }: { children?: ReactNode }): ReactNode {
  return <p className="font-semibold">{children}</p>;
}

function ImageAsText({ alt }: { alt?: string }): ReactNode {
  return <span className="text-muted">[image{alt ? `: ${alt}` : ""}]</span>;
}

/** A block of HTML would be left as bare text, and lose its line breaks. */
const htmlAsParagraphs =
  () =>
  (root: { children: { type: string }[] }): void => {
    root.children = root.children.map((node) =>
      node.type === "html" ? { type: "paragraph", children: [node] } : node,
    );
  };

const MAX_TABLE_MARKS = 2000;

/** Tables alone: the rest of GitHub's Markdown would make links of bare addresses. */
function tables(this: { data: () => object }): void {
  Object.assign(this.data(), { micromarkExtensions: [gfmTable()], fromMarkdownExtensions: [gfmTableFromMarkdown()] });
}

const HEADINGS = { h1: Heading, h2: Heading, h3: Heading, h4: Heading, h5: Heading, h6: Heading };
const COMPONENTS: Components = { ...HEADINGS, a: ExternalLink, img: ImageAsText };

interface MarkdownProps {
  children: string;
  /** Not for research, whose links were sifted with no regard to tables: a cell's edge can lay another bare. */
  withTables?: boolean;
}

/** Markdown from a model or a web page. HTML in it is shown as text, and no image is fetched. */
export function Markdown({ children, withTables }: MarkdownProps): ReactNode {
  if (isTangledMarkdown(children)) return <p className="whitespace-pre-wrap wrap-anywhere">{children}</p>;
  // Underscores are far more often part of a name, as in __init__.py, than a mark of emphasis.
  const emphasis =
    (Tag: "em" | "strong"): Components["em"] =>
    ({ node, children: text }) => {
      const { start, end } = node?.position ?? {};
      const source = children.slice(start?.offset, end?.offset);
      return source.startsWith("_") ? source : <Tag>{text}</Tag>;
    };
  const hasTables = withTables && children.split("|").length <= MAX_TABLE_MARKS;
  return (
    <div className="markdown">
      <ReactMarkdown
        remarkPlugins={hasTables ? [tables, htmlAsParagraphs] : [htmlAsParagraphs]}
        components={{ ...COMPONENTS, em: emphasis("em"), strong: emphasis("strong") }}
      >
        {children}
      </ReactMarkdown>
    </div>
  );
}

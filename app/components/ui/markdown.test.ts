import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { Markdown } from "./markdown";

const render = (text: string) => renderToStaticMarkup(createElement(Markdown, null, text));

test("HTML is shown as text", () => {
  expect(render("a <b>bold</b> **word**")).toContain("a &lt;b&gt;bold&lt;/b&gt; <strong>word</strong>");
});

test("an image is named, and not fetched", () => {
  const html = render("![a chart](https://example.test/chart.png)");
  expect(html).toContain("[image: a chart]");
  expect(html).not.toContain("chart.png");
});

test("only http and https links are links", () => {
  expect(render("[docs](https://example.test/)")).toContain('href="https://example.test/"');
  expect(render("[a](javascript:void(0)) [b](/settings) [c](//example.test)")).not.toContain("href");
});

test("a plan's table is drawn, but none in research, where it could bare a link", () => {
  const text = "| file | why |\n|---|---|\n| `a | [b](https://example.test/)` |";
  const plan = renderToStaticMarkup(createElement(Markdown, { withTables: true }, text));
  expect(plan).toContain("<tr><th>file</th><th>why</th></tr>");
  expect(render(text)).not.toMatch(/<table|href/);
});

import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { AgentText } from "./AgentText";

const shown = (text: string) => renderToStaticMarkup(createElement(AgentText, { text }));

test("a table is a table, and a bare address is a link", () => {
  const html = shown("| Job | Where |\n|---|---|\n| Analyst | https://example.com/1 |");
  expect(html).toContain("<th>Job</th>");
  expect(html).toContain('<td><a class="link" href="https://example.com/1"');
});

test("text stays text", () => {
  const html = shown("<b>~5 or ~6</b> [a](javascript:go) [b](/api/x) ![c](https://example.com/c)");
  expect(html).toBe("<p>&lt;b&gt;~5 or ~6&lt;/b&gt; a b c</p>");
});

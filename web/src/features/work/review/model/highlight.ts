import { markEdits, tokenize, type HunkData, type HunkTokens } from "react-diff-view";
import { refractor } from "refractor";
import jsx from "refractor/jsx";
import toml from "refractor/toml";
import tsx from "refractor/tsx";

for (const language of [jsx, toml, tsx]) refractor.register(language);

/** Highlighting costs more than in proportion to size, so larger files stay plain. */
const HIGHLIGHTED_CHARACTERS = 80_000;
const LONGEST_HIGHLIGHTED_LINE = 1000;
const ALIASES: Record<string, string> = { rs: "rust", h: "c", cc: "cpp", mjs: "js", cjs: "js" };

// The diff library expects a tree's children, where refractor now gives its root.
const highlighter = {
  highlight: (text: string, language: string) => refractor.highlight(text, language).children,
} as unknown as typeof refractor;

export type TextToken = ReturnType<typeof refractor.highlight>["children"][number];

function isTooMuch(lines: string[]): boolean {
  return (
    lines.reduce((sum, line) => sum + line.length, 0) > HIGHLIGHTED_CHARACTERS ||
    lines.some((line) => line.length > LONGEST_HIGHLIGHTED_LINE)
  );
}

function languageOf(path: string): string | undefined {
  const extension = path.slice(path.lastIndexOf(".") + 1).toLowerCase();
  const language = Object.hasOwn(ALIASES, extension) ? ALIASES[extension]! : extension;
  return refractor.listLanguages().includes(language) ? language : undefined;
}

export function highlight(path: string, hunks: HunkData[]): HunkTokens | undefined {
  if (isTooMuch(hunks.flatMap((hunk) => hunk.changes.map(({ content }) => content))))
    return undefined;
  const language = languageOf(path);
  const enhancers = [markEdits(hunks, { type: "block" })];
  return language
    ? tokenize(hunks, { highlight: true, refractor: highlighter, language, enhancers })
    : tokenize(hunks, { enhancers });
}

export function highlightText(path: string, text: string): TextToken[] | undefined {
  const language = languageOf(path);
  if (!language || isTooMuch(text.split("\n"))) return undefined;
  return refractor.highlight(text, language).children;
}

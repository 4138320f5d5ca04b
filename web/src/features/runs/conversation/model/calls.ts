import type { Item } from "./items";

export type DiffLine = { kind: "file" | "hunk" | "added" | "removed" | "same"; text: string };

/** A unified diff, which may be cut short. Its header names the file, so only that name is kept. */
export function diffLines(diff: string): DiffLine[] {
  const lines = diff.replace(/\n$/, "").split("\n");
  // A removed line may begin with dashes too.
  const isHeader = (at: number) =>
    lines[at]?.startsWith("--- ") &&
    lines[at + 1]?.startsWith("+++ ") &&
    (lines[at + 2]?.startsWith("@@") || !lines[at + 2]);
  return lines.flatMap((text, at): DiffLine | [] => {
    if (isHeader(at - 1)) return [];
    if (isHeader(at)) {
      const named = lines[at + 1] === "+++ /dev/null" ? text : lines[at + 1]!;
      return { kind: "file", text: named.slice(4) };
    }
    const kind = ({ "@": "hunk", "+": "added", "-": "removed" } as const)[text.charAt(0)];
    return { kind: kind ?? "same", text };
  });
}

/** `mcp__dalang__ask` is `dalang ask`. */
export const toolName = ({ name }: Item) =>
  (name ?? "Tool").replace(/^mcp__/, "").replace("__", " ");

/** Such as "Read ×3, Bash". */
export function tally(calls: Item[]): string {
  const counts = new Map<string, number>();
  for (const name of calls.map(toolName)) counts.set(name, (counts.get(name) ?? 0) + 1);
  return [...counts].map(([name, count]) => (count > 1 ? `${name} ×${count}` : name)).join(", ");
}

/** A command as it was typed, and any other input a field to a line. */
export function inputText({ input }: Item): string {
  const { command, ...rest } = input ?? {};
  const fields = Object.entries(typeof command === "string" ? rest : (input ?? {})).map(
    ([name, value]) => `${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`,
  );
  return [...(typeof command === "string" ? [`$ ${command}`] : []), ...fields].join("\n");
}

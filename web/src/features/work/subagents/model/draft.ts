import type { Catalog, Subagent } from "./api";

export const POLICIES: Record<Subagent["policy"], string> = {
  shared: "Works in its parent’s worktree",
  "read-only": "Read-only",
  "isolated-worktree": "Has a worktree of its own",
};

export const BLANK = {
  description: "",
  prompt: "",
  policy: "shared" as Subagent["policy"],
  runtime: "any" as Subagent["runtime"],
  tools: null as string[] | null,
  mentions: [] as string[],
  model: null as string | null,
  effort: null as string | null,
  max_turns: null as number | null,
};

export type Draft = typeof BLANK;

const FIELDS = Object.keys(BLANK) as (keyof Draft)[];

export const draftOf = (subagent: Subagent) =>
  Object.fromEntries(FIELDS.map((field) => [field, subagent[field]])) as Draft;

/** A built-in one keeps following its shipped text in the fields that were left alone. */
export const changesOf = (draft: Draft, before: Draft): Partial<Draft> =>
  Object.fromEntries(
    FIELDS.filter((field) => JSON.stringify(draft[field]) !== JSON.stringify(before[field])).map(
      (field) => [field, draft[field]],
    ),
  );

/** What can be picked, given the rest of the draft. */
export function offered(draft: Draft, catalog: Catalog, otherNames: string[]) {
  const models = catalog.models.filter(({ cli }) => ["any", cli].includes(draft.runtime));
  const named = models.filter(({ name, aliases }) => [name, ...aliases].includes(draft.model!));
  return {
    tools: draft.policy === "read-only" ? catalog.reading_tools : catalog.tools,
    mentions: otherNames,
    model: [...new Set([...models.map(({ name }) => name), ...named.map(() => draft.model!)])],
    effort: [...new Set((named.length ? named : models).flatMap(({ efforts }) => efforts))],
  };
}

/** Picked values that are on offer no more. A CLI would drop them silently. */
export function staleValues(draft: Draft, offers: ReturnType<typeof offered>): string[] {
  return (["tools", "mentions", "model", "effort"] as const).flatMap((field) =>
    [draft[field] ?? []].flat().filter((value) => value !== "*" && !offers[field].includes(value)),
  );
}

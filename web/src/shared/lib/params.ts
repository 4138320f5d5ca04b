/** Values from a URL or from storage, where anything may stand. */

export type Search = Record<string, unknown>;

/** The router reads `?q=404` as a number. */
export function readText(value: unknown, longest = 200): string | undefined {
  const isText = ["string", "number"].includes(typeof value);
  return (isText && String(value).slice(0, longest)) || undefined;
}

/** A real day of the calendar: `Date` alone would roll 30 February over into March. */
export function readDay(value: unknown): string | undefined {
  const isDay = typeof value === "string" && /^(?!0000)\d{4}-\d\d-\d\d$/.test(value);
  return isDay && new Date(value).toJSON()?.startsWith(value) ? value : undefined;
}

export const readPath = (value: unknown) => readText(value, 4096);

export function readKey<Key extends string>(among: Record<Key, unknown>, value: unknown) {
  return Object.keys(among).find((key) => key === value) as Key | undefined;
}

/** The first page and nonsense both give none. */
export function readPage(value: unknown): number | undefined {
  return Number.isInteger(value) && Number(value) > 1 && Number(value) < 1e6
    ? Number(value)
    : undefined;
}

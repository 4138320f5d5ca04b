/** Values from a URL or from storage, where anything may stand. */

export function readText(value: unknown, longest = 200): string | undefined {
  const isText = ["string", "number"].includes(typeof value);
  return (isText && String(value).slice(0, longest)) || undefined;
}

/** A real day of the calendar: `Date` alone would roll 30 February over into March. */
export function readDay(value: unknown): string | undefined {
  const isDay = typeof value === "string" && /^(?!0000)\d{4}-\d\d-\d\d$/.test(value);
  return isDay && new Date(value).toJSON()?.startsWith(value) ? value : undefined;
}

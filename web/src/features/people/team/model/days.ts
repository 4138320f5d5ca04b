/** Calendar days, as 2027-01-31. They are read and shown as UTC, so that no zone shifts one. */

const DAY = 86_400_000;

export const daysBetween = (first: string, last: string) =>
  (Date.parse(last) - Date.parse(first)) / DAY;

export function dayFormat(options: Intl.DateTimeFormatOptions): (day: string) => string {
  const format = new Intl.DateTimeFormat([], { ...options, timeZone: "UTC" });
  return (day) => format.format(Date.parse(day));
}

export const fullDay = dayFormat({ day: "numeric", month: "short", year: "numeric" });

export function datesOf(card: { start_date: string | null; due_date: string | null }): string {
  const { start_date: start, due_date: due } = card;
  if (start && due) return `${fullDay(start)} → ${fullDay(due)}`;
  return start ? `From ${fullDay(start)}` : due ? `Due ${fullDay(due)}` : "";
}

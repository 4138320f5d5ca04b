import { Store, useStore } from "./store";

const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

const clock = new Store(Date.now());
setInterval(() => clock.set(Date.now()), 15 * SECOND);

/** The time, coarse enough that an idle page stays idle. */
export const useNow = () => useStore(clock);

export function duration(milliseconds: number): string {
  const whole = (unit: number) => Math.floor(Math.max(0, milliseconds) / unit);
  if (milliseconds < MINUTE) return `${whole(SECOND)} s`;
  if (milliseconds < HOUR) return `${whole(MINUTE)} min`;
  if (milliseconds < DAY) return `${whole(HOUR)} h ${whole(MINUTE) % 60} min`;
  return `${whole(DAY)} d`;
}

export function ago(time: string, now: number): string {
  const elapsed = now - Date.parse(time);
  if (elapsed > 60 * DAY) return new Date(time).toLocaleDateString([], { dateStyle: "medium" });
  return elapsed < MINUTE ? "just now" : `${duration(elapsed)} ago`;
}

export function timeOfDay(time: string | number): string {
  return new Date(time).toLocaleTimeString([], { hour: "2-digit", minute: "2-digit" });
}

export function dayAndTime(time: string): string {
  const day = { weekday: "short", day: "numeric", month: "short" } as const;
  return `${new Date(time).toLocaleDateString([], day)}, ${timeOfDay(time)}`;
}

/** The reader's. A browser that cannot tell has none. */
export function ownZone(): string | undefined {
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  return timeZone === "Etc/Unknown" ? undefined : timeZone;
}

/** As the clocks of a zone show it, and naming that zone. */
export function dayAndTimeIn(time: string, timeZone: string): string {
  const day = { weekday: "short", day: "numeric", month: "short" } as const;
  const parts = { ...day, hour: "2-digit", minute: "2-digit", timeZoneName: "short" } as const;
  try {
    return new Date(time).toLocaleString([], { ...parts, timeZone });
  } catch {
    // The server knows zones that a browser may not.
    return new Date(time).toLocaleString([], parts);
  }
}

/** The reader's own day, as a date field wants it: that is how Swedish writes one. */
export const dayOf = (moment: number) => new Date(moment).toLocaleDateString("sv");

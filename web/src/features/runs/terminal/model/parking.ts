/**
 * Input that a terminal still had when it was closed. It goes on when that terminal is opened
 * again. It may be a password, so it is held in memory only.
 */
import { Store } from "@/shared/lib/store";
import type { Backlog } from "./outbox";

const MOST_PARKED = 50;

/** A launch, since keys that were typed for one process must not reach the next. */
export interface TerminalAddress {
  runId: string;
  launchId: string;
  /** The other machine that has the run. */
  machine?: string;
}

export interface Parked extends TerminalAddress {
  /** The name by which the server knows which of the frames it has applied. */
  viewer: string;
  backlog: Backlog;
  /** What is known not to have arrived. Frames that only lack their acknowledgement are not. */
  unsent: string;
  isSecret: boolean;
}

export const parked = new Store<Parked[]>([]);

export function park(input: Parked): void {
  if (input.backlog.frames.length > 0) parked.set([...parked.get(), input].slice(-MOST_PARKED));
}

export function unpark({ launchId, machine }: TerminalAddress): Parked | undefined {
  const found = parked.get().find((each) => each.launchId === launchId && each.machine === machine);
  if (found) parked.set(parked.get().filter((other) => other !== found));
  return found;
}

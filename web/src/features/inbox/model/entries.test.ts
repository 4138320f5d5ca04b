import { expect, test } from "vitest";
import type { Question } from "@/features/questions/model/api";
import type { Task } from "@/features/tasks/model/api";
import { inboxEntries } from "./entries";

const at = (minute: number) => `2030-01-01T10:0${minute}:00Z`;

function task(id: string, status: string, minute: number, landing?: string) {
  return {
    id,
    stage: landing ? "done" : "executing",
    held: [],
    updated_at: at(minute),
    run: { status, status_since: at(minute) },
    landing: landing && { state: landing },
  } as unknown as Task;
}

test("every kind of entry is listed once, oldest first", () => {
  const entries = inboxEntries(
    [{ id: "q", created_at: at(2) } as Question],
    [
      task("asking", "waiting", 2),
      task("red", "complete", 4, "failed"),
      task("resting", "idle", 3),
      task("crashed", "failed", 1),
    ],
  );
  expect(entries.map(({ kind }) => kind)).toEqual(["failed", "question", "idle", "refused"]);
});

test("work that goes on by itself, or was paused, needs nobody", () => {
  const tasks = [
    task("busy", "working", 1),
    task("paused", "parked", 1),
    task("queued", "complete", 1, "queued"),
    task("being repaired", "working", 1, "failed"),
  ];
  expect(inboxEntries([], tasks)).toEqual([]);
});

test("a specialist may rest, but not fail, without calling a person", () => {
  const stints = [task("resting", "idle", 1), task("crashed", "failed", 2)].map(
    (stint) => ({ ...stint, run: { ...stint.run, kind: "specialist" } }) as Task,
  );
  expect(inboxEntries([], stints).map(({ key }) => key)).toEqual(["crashed"]);
});

import { expect, test } from "vitest";
import type { Question } from "@/features/runs/questions/model/api";
import type { Schemas } from "@/shared/api/client";
import { inboxEntries } from "./entries";

const at = (minute: number) => `2030-01-01T10:0${minute}:00Z`;

function call(need: string, minute: number) {
  const task = need === "question" ? null : { id: need };
  return { need, task, since: at(minute) } as Schemas["InboxEntry"];
}

test("each of the server's calls is listed once, oldest first", () => {
  const entries = inboxEntries(
    [{ id: "q", created_at: at(2) } as Question],
    [call("question", 2), call("refused", 4), call("paused", 3), call("failed", 1)],
  );
  expect(entries.map(({ kind }) => kind)).toEqual(["failed", "question", "paused", "refused"]);
});

import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { emptyStorage } from "@/testing/storage";
import { queryClient, sessionQuery } from "../api/cache";
import type { Schemas } from "../api/client";
import * as drafts from "./drafts";

const signIn = (name: string) =>
  queryClient.setQueryData(sessionQuery.queryKey, {
    name,
    is_admin: true,
  } as Schemas["AuthStatus"]);
const names = () => drafts.listDrafts().map(({ name }) => name);

function type(name: string, text: string) {
  vi.advanceTimersByTime(1);
  drafts.keepDraft(name, { text });
}

beforeEach(() => {
  emptyStorage();
  vi.useFakeTimers({ toFake: ["Date"] });
  signIn("ayu@example.com");
});
afterEach(() => void vi.useRealTimers());

test("another admin neither sees a draft nor removes it by signing out", () => {
  type("new task", "Ayu's");
  signIn("budi@example.com");
  expect(drafts.readDraft("new task")).toEqual({});
  type("new task", "Budi's");
  drafts.dropAllDrafts();
  expect(names()).toEqual([]);
  signIn("ayu@example.com");
  expect(drafts.readDraft("new task")).toEqual({ text: "Ayu's" });
});

test("one draft too many costs the oldest", () => {
  for (let number = 0; number <= drafts.MOST_DRAFTS; number++) type(`form ${number}`, "x");
  expect(names()).toHaveLength(drafts.MOST_DRAFTS);
  expect(names().at(-1)).toBe("form 1");
});

test("long drafts push out old ones, but one that can never fit pushes out none", () => {
  for (const name of ["a", "b", "c"]) type(name, "x".repeat(drafts.MOST_CHARACTERS * 0.4));
  type("d", "x".repeat(drafts.MOST_CHARACTERS));
  expect(names()).toEqual(["c", "b"]);
});

test("nonsense in storage hides no other draft", () => {
  type("spoilt", "x");
  for (const storage of [localStorage, sessionStorage])
    storage.setItem(Object.keys(storage)[0]!, "{");
  type("good", "x");
  expect(names()).toEqual(["good"]);
});

import { expect, test } from "vitest";
import { dayAndTimeIn } from "./time";

test("a time in a zone is that zone's, and names it", () => {
  expect(dayAndTimeIn("2030-01-31T19:30:00Z", "Asia/Jakarta")).toMatch(/02.30.*(\+7|WIB)/);
});

test("a zone that the browser lacks gives way to its own", () => {
  expect(dayAndTimeIn("2030-01-15T12:00:00Z", "Mars/Olympus")).toMatch(/1[456]/);
});

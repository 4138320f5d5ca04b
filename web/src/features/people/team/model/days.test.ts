import { afterEach, expect, test, vi } from "vitest";
import { dayOf } from "@/shared/lib/time";
import { dayFormat, daysBetween } from "./days";

afterEach(() => vi.unstubAllEnvs());

test.each([
  ["Pacific/Kiritimati", "2027-03-15"],
  ["Asia/Jakarta", "2027-03-14"],
  ["America/Los_Angeles", "2027-03-14"],
  ["Pacific/Pago_Pago", "2027-03-13"],
])("in %s a day stays that day, and today is the reader's", (zone, today) => {
  vi.stubEnv("TZ", zone);
  expect(dayOf(Date.parse("2027-03-14T10:30:00Z"))).toBe(today);
  expect(dayFormat({ day: "numeric" })("2027-03-01")).toMatch(/^1\D*$/);
  expect(daysBetween("2027-03-13", "2027-03-15")).toBe(2); // the clocks go forward between
});

import { expect, test } from "vitest";
import { isReport, legible, pastable, withControl } from "./keys";

test.each(["\x1b[?1;2c", "\x1b[>0;276;0c", "\x1b[I", "\x1b[12;1R", "\x1b]11;rgb:00/00/00\x1b\\"])(
  "%j comes from the terminal itself",
  (data) => expect(isReport(data)).toBe(true),
);

test.each(["c", "\x1b", "\x1b[A", "\x1b[Z", "\x1b[200~c\x1b[201~"])("%j is a key", (data) =>
  expect(isReport(data)).toBe(false),
);

test("pasted text cannot close its own brackets", () => {
  expect(pastable("a\x1b[201~\x03\tb\n")).toBe("a[201~\tb\n");
});

test("queued keys are readable", () => {
  expect(legible(`ls\x7f\x1b[A${withControl("c")}\r`)).toBe("ls⌫↑^C⏎");
});

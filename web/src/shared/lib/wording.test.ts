import { expect, test } from "vitest";
import { withControls, withLabels } from "./wording";

test.each([
  ["Add one with `dalang project add PATH`.", "Add one with “New project”."],
  ["There is no host web. See `dalang host list`.", "There is no host web. See the Hosts page."],
  ["Change it with `dalang project set`.", "Change it on the project’s page."],
  ["To stop it: dalang task cancel 7m2q", "To stop it: use “Cancel task” in its menu."],
  [
    "First: dalang task land 7m2q --withdraw",
    "First: use “Take out of the merge queue” in its menu.",
  ],
  ["Land it (dalang task allow 7m2q) or not.", "Land it (“Allow and continue”) or not."],
  ["Open its terminal, or run `dalang run attach c3vj`.", "Open its terminal."],
  ["Run `dalang assistant provision EMAIL`.", "Use “Set up a user” under Assistants."],
  ["It is in: dalang task snapshots 7m2q. Look.", "It is in the task’s Snapshots tab. Look."],
  ["Give it a user (--user). Change only its --name.", "Give it a user. Change only its name."],
  ["Get them: dalang storage kept a --to FOLDER", "Get them: `dalang storage kept a --to FOLDER`"],
])("a command becomes the page's control: %s", (said, shown) => {
  expect(withControls(said)).toBe(shown);
  expect(withControls(shown)).toBe(shown);
});

test.each(["Run `dalang stop`, then `dalang update`.", "Rename dalang task done to finish"])(
  "what only a terminal can do, or is no remedy, stays: %s",
  (said) => expect(withControls(said)).toBe(said),
);

test("nobody is sent to the page that they are on", () => {
  const said = "Choose another with `dalang project set`.";
  expect(withControls(said, "/projects/shop")).toBe("Choose another on this page.");
  expect(withControls(said, "/tasks/7m2q")).toBe("Choose another on the project’s page.");
});

const LABELS = new Map([
  ["schedule", "When"],
  ["title", "Title"],
  ["max_runs", "Maximum concurrent runs"],
  ["window_start", "From"],
  ["window_end", "Until"],
]);

test.each([
  ["schedule: is not a time of day.", ["schedule"], "“When” is not a time of day."],
  [
    "title is too long. schedule: give a time, not a title.",
    ["title", "schedule"],
    "“Title” is too long. “When”: give a time, not a title.",
  ],
  [
    "max_runs: Input should be less than 9.",
    ["max_runs"],
    "“Maximum concurrent runs” must be less than 9.",
  ],
  ["payload.done_when.0: Field required.", ["payload.done_when.0"], "“Done when” is required."],
  ["window_start must be earlier than window_end.", [], "“From” must be earlier than “Until”."],
  ["title and my_notes.title are files.", [], "title and my_notes.title are files."],
])("a field is called by its label: %s", (said, invalid, shown) => {
  expect(withLabels(said, invalid, LABELS)).toBe(shown);
});

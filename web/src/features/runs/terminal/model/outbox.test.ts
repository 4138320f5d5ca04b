import { beforeEach, expect, test, vi } from "vitest";
import { Outbox, QUEUE_LIMIT_BYTES, type Frame, type OutboxState } from "./outbox";

let sent: Frame[];
let state: OutboxState;
let outbox: Outbox;
const sentText = () => sent.map((frame) => frame.data);
const type = (keys: string) => [...keys].forEach((key) => outbox.type(key));

beforeEach(() => {
  vi.useFakeTimers();
  sent = [];
  outbox = new Outbox(
    (frame) => sent.push(frame),
    (changed) => (state = changed),
  );
  outbox.connect(0);
});

test("the first key goes at once and a burst is batched", () => {
  type("abc");
  expect(sentText()).toEqual(["a"]);
  vi.advanceTimersByTime(16);
  expect(sentText()).toEqual(["a", "bc"]);
});

test("a paste flushes the batch and goes whole", () => {
  type("ab");
  outbox.type("pasted\rtext");
  expect(sentText()).toEqual(["a", "b", "pasted\rtext"]);
});

test("after a break only what the server did not apply goes again", () => {
  outbox.type("one");
  outbox.type("two");
  outbox.disconnect();
  type("3");
  expect(state.queued).toBe("onetwo3");
  sent = [];
  outbox.connect(1);
  expect(sent).toEqual([
    { seq: 2, data: "two" },
    { seq: 3, data: "3" },
  ]);
  expect(state.queued).toBe("");
});

test("a queued Enter, and all after it, waits for the user", () => {
  outbox.disconnect();
  type("y\rn");
  outbox.connect(0);
  type("!");
  expect(sentText()).toEqual(["y"]);
  expect(state).toMatchObject({ held: true, queued: "\rn!" });
  outbox.release();
  expect(sentText().join("")).toBe("y\rn!");
  expect(state.held).toBe(false);
});

test("a full queue says so and leaves no hole in the text", () => {
  outbox.disconnect();
  outbox.type("x".repeat(QUEUE_LIMIT_BYTES - 1));
  type("éa");
  expect(state.overflowed).toBe(true);
  expect(state.queued).toHaveLength(QUEUE_LIMIT_BYTES - 1);
});

test("the next outbox goes on where a closed one stopped, and repeats nothing", () => {
  const ignore = () => undefined;
  const first = new Outbox(ignore, ignore);
  first.connect(0);
  first.type("arrived");
  first.disconnect();
  first.type("waited");
  const frames: Frame[] = [];
  const next = new Outbox((frame) => frames.push(frame), ignore);
  next.adopt(first.close());
  next.connect(1);
  next.type("later");
  expect(frames).toEqual([
    { seq: 2, data: "waited" },
    { seq: 3, data: "later" },
  ]);
});

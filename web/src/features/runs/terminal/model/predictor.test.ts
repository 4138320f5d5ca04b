import { beforeEach, expect, test, vi } from "vitest";
import { Predictor } from "./predictor";

let line: string;
let column: number;
let guess: string;
let predictor: Predictor;

const type = (keys: string) => [...keys].forEach((key) => predictor.typed(key, true));
function paint(text: string, cursor = text.length) {
  [line, column] = [text, cursor];
  predictor.painted();
}

beforeEach(() => {
  vi.useFakeTimers();
  predictor = new Predictor(
    () => ({ cells: [...line.padEnd(12)], column }),
    (shown) => (guess = shown),
  );
  paint("$ ");
});

test("a guess shows at once and shrinks as the echo arrives", () => {
  type("ls -");
  expect(guess).toBe("ls -");
  paint("$ ls ");
  expect(guess).toBe("-");
  paint("$ ls -");
  expect(guess).toBe("");
});

test("nothing is guessed over a placeholder, until the first echo has removed it", () => {
  paint("$ hint", 2);
  type("ab");
  expect(guess).toBe("");
  paint("$ a");
  expect(guess).toBe("b");
});

test("nothing is guessed in the last two columns", () => {
  paint("$ 12345678");
  type("a");
  expect(guess).toBe("");
});

test("after a key that is not text, guessing waits for its effect", () => {
  type("\ra");
  expect(guess).toBe("");
  predictor.applied();
  paint("$ a");
  type("b");
  expect(guess).toBe("b");
});

test("a program that does not echo suspends guessing, counted from the acknowledgement", () => {
  type("a");
  vi.advanceTimersByTime(2000);
  expect(guess).toBe("a");
  predictor.applied();
  vi.advanceTimersByTime(500);
  type("b");
  expect(guess).toBe("");
  predictor.applied();
  vi.advanceTimersByTime(30_000);
  type("c");
  expect(guess).toBe("c");
});

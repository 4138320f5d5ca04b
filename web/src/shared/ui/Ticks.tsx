import { withControls } from "../lib/wording";

/** One of the server's sentences in the page's words, with what it puts in `backticks` set as code. */
export function Ticks({ text }: { text: string }) {
  return withControls(text)
    .split(/`([^`\n]+)`/)
    .map((piece, index) => (index % 2 ? <code key={index}>{piece}</code> : piece));
}

/** One of the server's sentences, with what it puts in `backticks` set as code. */
export function Ticks({ text }: { text: string }) {
  return text
    .split(/`([^`\n]+)`/)
    .map((piece, index) => (index % 2 ? <code key={index}>{piece}</code> : piece));
}

import { Ticks } from "./Ticks";

/** Why something failed: a sentence, and beneath it the program's output, scrolled to its end. */
export function Explanation({ text }: { text: string }) {
  const [sentence = "", ...output] = text.replace(/\n+/, "\n").split("\n");
  return (
    <div className="stack tight">
      <p className="prose">
        <Ticks text={sentence} />
      </p>
      {output.length > 0 && (
        <div className="code-block output" tabIndex={0}>
          <pre>{output.join("\n")}</pre>
        </div>
      )}
    </div>
  );
}

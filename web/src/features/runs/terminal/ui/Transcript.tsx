import { memo, useLayoutEffect, useRef, type ComponentProps } from "react";
import { toSpans } from "../model/spans";
import "./terminal.css";

/** A line drawn across the terminal. In a narrower page it is cut short, where text wraps. */
const RULE = /([─━═╌]{20,})/;

const Coloured = memo(function Coloured({ text }: { text: string }) {
  return toSpans(text).map((span, index) => (
    <span key={index} style={span.style}>
      {span.text.split(RULE).map((piece, position) =>
        position % 2 ? (
          <span key={position} className="transcript-rule">
            {piece}
          </span>
        ) : (
          piece
        ),
      )}
    </span>
  ));
});

interface TranscriptProps extends ComponentProps<"pre"> {
  label: string;
  text: string;
  /** How far above the end to be scrolled, in pixels. */
  offset?: number;
}

/** Terminal output as ordinary text: it scrolls, selects and is searched as any page is. */
export function Transcript({ label, text, offset = 0, ...rest }: TranscriptProps) {
  const element = useRef<HTMLPreElement>(null);
  useLayoutEffect(() => {
    const pre = element.current;
    if (pre) pre.scrollTop = pre.scrollHeight - pre.clientHeight - offset;
  }, [text, offset]);
  return (
    <pre ref={element} className="transcript" role="log" aria-label={label} tabIndex={0} {...rest}>
      <Coloured text={text} />
    </pre>
  );
}

import Markdown, { type Components, type Options } from "react-markdown";
import remarkGfm from "remark-gfm";

// A single tilde means "about", as in ~5 km.
const PLUGINS: Options["remarkPlugins"] = [[remarkGfm, { singleTilde: false }]];
const PARTS: Components = {
  a: ({ href = "", children }) =>
    /^(https?|mailto):/i.test(href) ? (
      <a className="link" href={href} target="_blank" rel="noreferrer">
        {children}
      </a>
    ) : (
      children
    ),
  img: ({ alt }) => alt,
  input: ({ checked }) => (checked ? "☑" : "☐"),
  table: ({ children }) => (
    <div className="wide-table" tabIndex={0}>
      <table>{children}</table>
    </div>
  ),
};

/** An agent's Markdown, drawn with no request. HTML in it stays text, and nothing is fetched. */
export function AgentText({ text }: { text: string }) {
  return (
    <Markdown components={PARTS} remarkPlugins={PLUGINS}>
      {text}
    </Markdown>
  );
}

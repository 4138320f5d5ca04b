import parse, { domToReact, Element, Text, type DOMNode } from "html-react-parser";
import { useEffect, useMemo, useRef, type ReactElement, type ReactNode } from "react";
import { findHeading, isExternal, targetOf, type Target } from "../model/links";
import { Diagram } from "./Diagram";

export interface DocumentContext {
  /** The document's path in its repository, which relative links start from. */
  path?: string;
  /** The heading to scroll to. */
  anchor?: string;
  /** A link to another file. Without it, such a link is only its words. */
  link?: (target: Target, words: ReactNode) => ReactElement;
  /** Where an image of the repository is served. Without it, an image is its description. */
  image?: (path: string) => string;
}

const MOST_DIAGRAMS = 50;

/** The server's cleaned HTML as elements. No address in it is used as it stands, but the web's. */
export function Html({ html, path = "", anchor, link, image }: DocumentContext & { html: string }) {
  const page = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (anchor) findHeading(page.current!, anchor)?.scrollIntoView();
  }, [anchor, html]);
  const elements = useMemo(
    () => toElements(html, { path, link, image }),
    [html, path, link, image],
  );
  return (
    <div className="markdown" ref={page}>
      {elements}
    </div>
  );
}

function toElements(html: string, { path = "", link, image }: DocumentContext) {
  const diagrams = new Set<DOMNode>();

  function replace(node: DOMNode): ReactElement | undefined {
    if (!(node instanceof Element)) return undefined;
    const { href, src, alt, title, width } = node.attribs;
    if ((node.name === "td" || node.name === "th") && !/\S{7}/.test(textOf(node))) {
      node.attribs.class = "short-words";
    }
    if (node.name === "input") {
      const done = "checked" in node.attribs;
      return <input type="checkbox" disabled checked={done} aria-label={done ? "Done" : "Open"} />;
    }
    if (node.name === "img") {
      const target = src && targetOf(src, path);
      if (target && image)
        return <img src={image(target.path)} {...{ alt: alt ?? "", title, width }} />;
      // Fetching it would tell its host who reads this, and when.
      const words = <span className="absent-image">{alt || "Image"}</span>;
      const isLinked = node.parent instanceof Element && node.parent.name === "a";
      return src && isExternal(src) && !isLinked ? (
        <ExternalLink href={src}>{words}</ExternalLink>
      ) : (
        words
      );
    }
    if (node.name === "a") {
      const words = domToReact(node.children as DOMNode[], { replace });
      if (href && isExternal(href))
        return <ExternalLink {...{ href, title }}>{words}</ExternalLink>;
      const target = href && targetOf(href, path);
      if (target && href.startsWith("#")) return <Jump anchor={target.anchor}>{words}</Jump>;
      return target && link ? link(target, words) : <span title={href}>{words}</span>;
    }
    const [code] = node.children;
    if (code instanceof Element && code.attribs.class === "language-mermaid") {
      const [source] = code.children;
      if (source instanceof Text && diagrams.add(node).size <= MOST_DIAGRAMS) {
        return <Diagram source={source.data} />;
      }
    }
    return undefined;
  }

  return parse(html, { replace });
}

function textOf(node: unknown): string {
  if (node instanceof Text) return node.data;
  return node instanceof Element ? node.children.map(textOf).join("") : "";
}

function ExternalLink(props: { href: string; title?: string; children: ReactNode }) {
  return <a {...props} target="_blank" rel="noopener noreferrer" />;
}

function Jump({ anchor, children }: { anchor: string; children: ReactNode }) {
  return (
    <a
      href={`#${anchor}`}
      onClick={(event) => {
        event.preventDefault();
        findHeading(event.currentTarget.closest(".markdown")!, anchor)?.scrollIntoView();
      }}
    >
      {children}
    </a>
  );
}

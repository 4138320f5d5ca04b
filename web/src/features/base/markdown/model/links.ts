/** A file of the repository that a document points to. */
export interface Target {
  path: string;
  anchor: string;
}

export const isMarkdown = (path: string) => /\.(md|markdown|mdx)$/i.test(path);
export const isExternal = (url: string) => /^(https?:|mailto:|\/\/)/i.test(url.trim());

/** As on GitHub, a leading slash is the top of the repository. */
export function targetOf(url: string, from: string): Target | undefined {
  try {
    const base = `file:///${from.split("/").map(encodeURIComponent).join("/")}`;
    const { protocol, host, pathname, hash } = new URL(url, base);
    if (protocol !== "file:" || host) return undefined;
    return {
      path: decodeURIComponent(pathname.slice(1)),
      anchor: decodeURIComponent(hash.slice(1)),
    };
  } catch {
    return undefined;
  }
}

/** The heading that GitHub would give this anchor. Repeated headings count up from `-1`. */
export function findHeading(page: Element, anchor: string): Element | undefined {
  const seen = new Map<string, number>();
  return [...page.querySelectorAll("h1, h2, h3, h4, h5, h6")].find((heading) => {
    const words = heading.textContent.trim().toLowerCase();
    const slug = words.replace(/[^\p{L}\p{M}\p{N}_ -]/gu, "").replaceAll(" ", "-");
    const earlier = seen.get(slug) ?? 0;
    seen.set(slug, earlier + 1);
    return (earlier ? `${slug}-${earlier}` : slug) === anchor.toLowerCase();
  });
}

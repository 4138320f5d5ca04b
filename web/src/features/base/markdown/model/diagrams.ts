import mermaid from "mermaid";

let drawn = 0;

/** The diagram as an image, in which no script runs and no style reaches the page. */
export async function draw(source: string, dark: boolean) {
  const settings = {
    startOnLoad: false,
    securityLevel: "strict",
    suppressErrorRendering: true,
    htmlLabels: false,
    fontFamily: "system-ui, sans-serif",
    maxTextSize: 50_000,
    maxEdges: 500,
  } as const;
  // A diagram's own front matter cannot change what `secure` names.
  const secure = [...Object.keys(settings), "secure", "themeCSS", "dompurifyConfig"];
  mermaid.initialize({ ...settings, secure, theme: dark ? "dark" : "neutral" });
  if (source.length > settings.maxTextSize) throw new Error("It is over 50,000 characters long.");
  const { svg } = await mermaid.render(`diagram-${++drawn}`, source);
  const root = new DOMParser().parseFromString(svg, "text/html").querySelector("svg")!;
  return {
    src: `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(root))}`,
    width: Math.ceil(root.viewBox.baseVal.width) || undefined,
  };
}

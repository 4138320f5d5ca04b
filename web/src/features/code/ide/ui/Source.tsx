import { useMemo, type ReactNode } from "react";
import { highlightText, type TextToken } from "@/features/work/review/model/highlight";
import "@/features/work/review/ui/diff.css";

export default function Source({ path, text }: { path: string; text: string }) {
  const { numbers, code } = useMemo(() => {
    const lines = text.replace(/\n$/, "").split("\n");
    return {
      numbers: lines.map((_, index) => index + 1).join("\n"),
      code: highlightText(path, text)?.map(draw) ?? text,
    };
  }, [path, text]);
  return (
    <div className="source" tabIndex={0}>
      <pre aria-hidden>{numbers}</pre>
      <pre>{code}</pre>
    </div>
  );
}

function draw(token: TextToken, key: number): ReactNode {
  if (token.type !== "element") return "value" in token ? token.value : null;
  return (
    <span key={key} className={(token.properties.className as string[]).join(" ")}>
      {token.children.map(draw)}
    </span>
  );
}

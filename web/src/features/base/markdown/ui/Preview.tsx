import { Download } from "lucide-react";
import { lazy, Suspense, type ReactNode } from "react";
import { whenServerIsUp } from "@/shared/api/outage";
import { Button } from "@/shared/ui/Button";
import { Loading } from "@/shared/ui/states";
import { useDownload, useRendered } from "../model/api";
import type { DocumentContext } from "./Html";
import "./markdown.css";

const Html = lazy(whenServerIsUp(async () => ({ default: (await import("./Html")).Html })));

interface MarkdownProps extends DocumentContext {
  text: string;
}

/** Untrusted Markdown, flowing with the page. */
export function Markdown({ text, ...surroundings }: MarkdownProps) {
  const { data, error } = useRendered(text);
  if (error) return <p className="prose">{text}</p>;
  return (
    <Suspense fallback={<Loading />}>
      {data ? <Html html={data.html} {...surroundings} /> : <Loading />}
    </Suspense>
  );
}

/** A document with its downloads. It fills its box, and scrolls inside it. */
export function Preview({
  actions,
  ...props
}: MarkdownProps & { path: string; actions?: ReactNode }) {
  const download = useDownload(props.path, props.text);
  return (
    <section className="document" aria-label={props.path}>
      <header className="cluster">
        <code className="grow">{props.path}</code>
        {actions}
        {(["md", "pdf"] as const).map((format) => (
          <Button
            key={format}
            variant="quiet"
            icon={Download}
            aria-label={`Download as .${format}`}
            busy={download.isPending && download.variables === format}
            onClick={() => download.mutate(format)}
          >
            .{format}
          </Button>
        ))}
      </header>
      <div key={props.path} className="document-text" tabIndex={0}>
        <Markdown {...props} />
      </div>
    </section>
  );
}

import { Link } from "@tanstack/react-router";
import { ArrowLeft } from "lucide-react";
import { lazy, Suspense, useCallback, useState, type ReactNode } from "react";
import { imageAddress } from "@/features/work/docs/model/api";
import { isMarkdown } from "@/features/base/markdown/model/links";
import { Editable, EditButton } from "@/features/work/review/ui/EditButton";
import { FilePreview } from "@/features/work/review/ui/FilePreview";
import { whenServerIsUp } from "@/shared/api/outage";
import { byteSize } from "@/shared/lib/text";
import { Button } from "@/shared/ui/Button";
import { Segmented } from "@/shared/ui/Segmented";
import { Empty, Loaded, Loading } from "@/shared/ui/states";
import { useFile, type Checkout } from "../model/api";
import { useCodeView } from "../model/view";

const Source = lazy(whenServerIsUp(() => import("./Source")));

export function FileView({ checkout, path }: { checkout: Checkout; path: string }) {
  const { project, worktree } = checkout;
  const [, { show }] = useCodeView();
  const [view, setView] = useState<"preview" | "source">("preview");
  const link = useCallback(
    (target: { path: string }, words: ReactNode) => (
      <Link to="/code" search={{ project, worktree, path: target.path }}>
        {words}
      </Link>
    ),
    [project, worktree],
  );
  const image = useCallback((file: string) => imageAddress(project, file), [project]);
  const views = isMarkdown(path) && (
    <Segmented
      label="Show as"
      value={view}
      options={{ preview: "Preview", source: "Source" }}
      onChange={setView}
    />
  );
  return (
    <div className="stack code-detail">
      <Button className="narrow-only" icon={ArrowLeft} onClick={() => show({ worktree })}>
        Files
      </Button>
      <Loaded query={useFile(checkout, path)}>
        {({ text, notice, size }) =>
          text === null ? (
            <Empty title={path}>{notice}</Empty>
          ) : views && view === "preview" ? (
            <FilePreview
              path={path}
              text={text}
              link={link}
              image={worktree ? undefined : image}
              actions={views}
            />
          ) : (
            <section className="document" aria-label={path}>
              <header className="cluster">
                <code className="grow">{path}</code>
                {views || <span className="faint file-size">{byteSize(size)}</span>}
                <Editable taskId={worktree}>
                  <EditButton path={path} />
                </Editable>
              </header>
              <Suspense fallback={<Loading />}>
                <Source path={path} text={text} />
              </Suspense>
            </section>
          )
        }
      </Loaded>
    </div>
  );
}

import { Link } from "@tanstack/react-router";
import { ArrowLeft } from "lucide-react";
import { Fragment, useCallback, type ReactNode } from "react";
import { isMarkdown, type Target } from "@/features/base/markdown/model/links";
import { useNarrow } from "@/shared/lib/media";
import { useView } from "@/shared/lib/view";
import { IconButton } from "@/shared/ui/Button";
import { SearchField } from "@/shared/ui/filters";
import { Empty, Loaded } from "@/shared/ui/states";
import { imageAddress, useCoverage, useDoc, useDocs, type DocEntry } from "../model/api";
import { readPlace } from "../model/place";
import { CoverageBar } from "./CoverageBar";
import { DocLink } from "./DocLink";
import { DocView } from "./DocView";

const folderOf = (path: string) => path.slice(0, path.lastIndexOf("/") + 1);

/** On a phone it is either the list or one document. */
export function Library({ project }: { project: string }) {
  const [{ path, q = "" }, { change }] = useView(readPlace);
  const narrow = useNarrow();
  const docs = useDocs(project, q);
  const coverage = useCoverage(project);
  const unlinked = new Set(coverage.data?.index ? coverage.data.unlinked : []);
  const first =
    coverage.data &&
    (coverage.data.linked.length ? coverage.data.index : coverage.data.unlinked[0]);
  const shown = path ?? (narrow ? undefined : (first ?? undefined));

  if (!q && !path && docs.data?.total === 0 && !docs.isPlaceholderData) {
    const action = (
      <Link to="/docs" search={{ project, tab: "jobs" }} className="button">
        Have them written
      </Link>
    );
    return (
      <Empty title="No documents yet" action={action}>
        The repository’s Markdown files appear here. An agent can write them from the code.
      </Empty>
    );
  }
  return (
    <div className="library">
      {!(narrow && shown) && (
        <div className="shelf">
          <SearchField
            label="Search the docs"
            placeholder="Search the full text"
            value={q}
            onChange={(q) => change({ q })}
          />
          {coverage.data && <CoverageBar project={project} coverage={coverage.data} />}
          <Loaded query={docs}>
            {({ items, total }) => (
              <nav aria-label="Documents">
                {items.map((doc, index) => (
                  <Fragment key={doc.path}>
                    {!q && folderOf(doc.path) !== folderOf(items[index - 1]?.path ?? "") && (
                      <h2 className="eyebrow">{folderOf(doc.path)}</h2>
                    )}
                    <DocLink path={doc.path} className="doc-link" data-shown={doc.path === shown}>
                      <Entry doc={doc} whole={!!q} unlinked={unlinked.has(doc.path)} />
                    </DocLink>
                  </Fragment>
                ))}
                {total === 0 && <p className="nothing">No document holds all of these words.</p>}
                {total > items.length && (
                  <p className="nothing">
                    Showing {items.length.toLocaleString()} of {total.toLocaleString()}. Search to
                    find the others.
                  </p>
                )}
              </nav>
            )}
          </Loaded>
        </div>
      )}
      {shown && <Reader project={project} path={shown} />}
    </div>
  );
}

function Entry({ doc, whole, unlinked }: { doc: DocEntry; whole: boolean; unlinked: boolean }) {
  return (
    <>
      {doc.title}
      <span className="meta">
        <span>{whole ? doc.path : doc.path.slice(folderOf(doc.path).length)}</span>
        {unlinked && <span className="unlinked">unlinked</span>}
      </span>
      {doc.excerpt && <span className="excerpt">{doc.excerpt}</span>}
    </>
  );
}

function Reader({ project, path }: { project: string; path: string }) {
  const [{ at, q }, { show }] = useView(readPlace);
  const linked = useCoverage(project).data?.linked;
  const link = useCallback(
    (target: Target, words: ReactNode) => {
      const readme = `${target.path.replace(/\/$/, "")}/readme.md`.replace(/^\//, "").toLowerCase();
      const to = linked?.find((each) => each.toLowerCase() === readme) ?? target.path;
      return isMarkdown(to) ? (
        <DocLink path={to} at={target.anchor || undefined}>
          {words}
        </DocLink>
      ) : (
        <Link to="/code" search={{ project, path: to }}>
          {words}
        </Link>
      );
    },
    [project, linked],
  );
  const image = useCallback((file: string) => imageAddress(project, file), [project]);
  const back = (
    <IconButton
      className="narrow-only back"
      label="All documents"
      icon={ArrowLeft}
      onClick={() => show({ q })}
    />
  );
  return <DocView query={useDoc(project, path)} anchor={at} actions={back} {...{ link, image }} />;
}

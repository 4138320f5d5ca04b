import { BookOpen, ChevronRight, FileDiff as FileDiffIcon } from "lucide-react";
import { memo, useMemo, useState } from "react";
import { parseDiff, type ViewType } from "react-diff-view";
import { isMarkdown } from "@/features/base/markdown/model/links";
import { IconButton } from "@/shared/ui/Button";
import { WhenNear } from "@/shared/ui/WhenNear";
import type { ChangedFile, Changes } from "../model/api";
import { highlight } from "../model/highlight";
import { slices } from "../model/slices";
import { CommentButton } from "./CommentButton";
import { DiffLines } from "./DiffLines";
import { EditButton } from "./EditButton";
import { ChangedFilePreview } from "./FilePreview";
import { LineCounts } from "./LineCounts";

const LINE_PX = 20;

interface FileDiffProps {
  id: string;
  file: ChangedFile;
  layout: ViewType;
  /** Where its whole text is, if it has a preview. */
  project?: string;
  rev?: string;
}

/** Other files get no `rev`, so that they are not drawn again whenever it changes. */
export function previewSource({ project_id, after }: Changes, { path, kind, patch }: ChangedFile) {
  const hasText = kind !== "deleted" && patch !== null;
  return hasText && isMarkdown(path) ? { project: project_id, rev: after } : {};
}

export const FileDiff = memo(function FileDiff({ id, file, layout, project, rev }: FileDiffProps) {
  const [open, setOpen] = useState(true);
  const [previewing, setPreviewing] = useState(false);
  const { path, patch } = file;
  const preview = previewing && project && rev && (
    <ChangedFilePreview project={project} rev={rev} path={path} />
  );
  return (
    <div id={id} className="file-diff card">
      <h3>
        <button aria-expanded={open} onClick={() => setOpen(!open)}>
          <ChevronRight />
          <code className="grow">{file.old_path ? `${file.old_path} → ${path}` : path}</code>
          {file.kind !== "modified" && <span className="faint">{file.kind}</span>}
          <LineCounts {...file} />
        </button>
        {open && rev && (
          <IconButton
            label={`${preview ? "Diff of" : "Preview"} ${path}`}
            icon={preview ? FileDiffIcon : BookOpen}
            onClick={() => setPreviewing(!preview)}
          />
        )}
        {open && patch !== null && file.kind !== "deleted" && <EditButton path={path} />}
        {open && patch !== null && !preview && <CommentButton path={path} patch={patch} />}
      </h3>
      {open && patch === null && <p className="faint">{file.notice}</p>}
      {open && preview}
      {open && patch !== null && !preview && (
        <WhenNear height={(file.additions + file.deletions + 6) * LINE_PX}>
          {/* A file that is all new or all gone has only one side to show. */}
          {() => (
            <Patch
              path={path}
              patch={patch}
              layout={file.kind === "added" || file.kind === "deleted" ? "unified" : layout}
            />
          )}
        </WhenNear>
      )}
    </div>
  );
});

function Patch({ path, patch, layout }: { path: string; patch: string; layout: ViewType }) {
  const { pieces, lines, tokens } = useMemo(() => {
    const nearbySequences = layout === "split" ? "zip" : undefined;
    const hunks = parseDiff(patch, { nearbySequences }).flatMap((file) => file.hunks);
    const lines = hunks.flatMap((hunk) => hunk.changes);
    return { pieces: slices(hunks), lines, tokens: highlight(path, hunks) };
  }, [path, patch, layout]);

  if (pieces.length === 0) return <p className="faint">No lines changed.</p>;
  return pieces.map(({ hunk, startsHunk }, index) => {
    const height = hunk.changes.length * LINE_PX;
    return (
      <WhenNear key={index} height={height}>
        {() => (
          <div className="diff-slice" style={{ containIntrinsicHeight: `auto ${height}px` }}>
            {startsHunk && <p className="hunk-header">{hunk.content}</p>}
            <DiffLines path={path} hunk={hunk} lines={lines} layout={layout} tokens={tokens} />
          </div>
        )}
      </WhenNear>
    );
  });
}

import { Maximize2 } from "lucide-react";
import { useState, type ComponentProps } from "react";
import { Preview } from "@/features/base/markdown/ui/Preview";
import { IconButton } from "@/shared/ui/Button";
import { Dialog } from "@/shared/ui/Dialog";
import { Loaded } from "@/shared/ui/states";
import { useFileAt } from "../model/api";
import "./preview.css";

/** A Markdown file in its place, from where it can be made wide. */
export function FilePreview({ actions, ...file }: ComponentProps<typeof Preview>) {
  const [wide, setWide] = useState(false);
  const widen = (
    <IconButton
      className="widen wide-only"
      label="Wide"
      icon={Maximize2}
      onClick={() => setWide(true)}
    />
  );
  return (
    <>
      <Preview
        {...file}
        actions={
          <>
            {actions}
            {widen}
          </>
        }
      />
      {wide && (
        <Dialog title="Preview" description={null} onClose={() => setWide(false)}>
          <div className="wide-preview">
            <Preview {...file} />
          </div>
        </Dialog>
      )}
    </>
  );
}

/** The text of a file after a change. */
export function ChangedFilePreview({
  project,
  rev,
  path,
}: {
  project: string;
  rev: string;
  path: string;
}) {
  return (
    <div className="changed-preview">
      <Loaded query={useFileAt(project, rev, path)}>
        {({ text, notice }) =>
          text === null ? (
            <p className="faint">{notice}</p>
          ) : (
            <FilePreview path={path} text={text} />
          )
        }
      </Loaded>
    </div>
  );
}

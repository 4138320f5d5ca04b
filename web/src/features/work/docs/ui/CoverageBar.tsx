import { useState } from "react";
import { useAction } from "@/shared/api/hooks";
import { plural } from "@/shared/lib/text";
import { Dialog } from "@/shared/ui/Dialog";
import { TextField } from "@/shared/ui/fields";
import { Form, Submit } from "@/shared/ui/Form";
import type { Coverage } from "../model/api";
import { DocLink } from "./DocLink";

interface CoverageProps {
  project: string;
  coverage: Coverage;
}

const MOST_LISTED = 100;

export function CoverageBar({ project, coverage }: CoverageProps) {
  const [open, setOpen] = useState(false);
  const { index, linked, total, broken, percent } = coverage;
  return (
    <>
      <button type="button" className="coverage" onClick={() => setOpen(true)}>
        <span className="meta">
          <span>
            {index ? `${linked.length} of ${total} linked from the index` : "No index yet"}
          </span>
          {broken.length > 0 && <span className="unlinked">{broken.length} broken</span>}
        </span>
        <span className="coverage-track">
          <span style={{ width: `${percent}%` }} />
        </span>
      </button>
      {open && <CoverageDialog {...{ project, coverage }} onClose={() => setOpen(false)} />}
    </>
  );
}

function CoverageDialog({ project, coverage, onClose }: CoverageProps & { onClose: () => void }) {
  const choose = useAction("put", "/api/projects/{project_id}/docs/index", {
    path: { project_id: project },
    inline: true,
  });
  const faults = [
    ...coverage.broken.map(({ path, target }) => ({
      path,
      fault: `links to the missing ${target}`,
    })),
    ...coverage.unlinked.map((path) => ({ path, fault: "is not linked" })),
  ];
  return (
    <Dialog
      title={`Coverage: ${coverage.percent}%`}
      description={`Links from the index lead to ${coverage.linked.length} of ${plural(coverage.total, "document")}. Agents are told to start there.`}
      onClose={onClose}
    >
      {faults.length > 0 && (
        <ul className="faults stack tight">
          {faults.slice(0, MOST_LISTED).map(({ path, fault }) => (
            <li key={path + fault}>
              <DocLink path={path} className="link" onClick={onClose}>
                {path}
              </DocLink>{" "}
              {fault}
            </li>
          ))}
          {faults.length > MOST_LISTED && (
            <li className="faint">
              And {faults.length - MOST_LISTED} more: see <code>dalang docs scan</code>.
            </li>
          )}
        </ul>
      )}
      <Form
        draft={`coverage ${project}`}
        onSubmit={({ text }) =>
          choose.mutate({ path: text("index").trim() || null }, { onSuccess: onClose })
        }
      >
        <TextField
          mono
          label="Index"
          name="index"
          defaultValue={coverage.index ?? ""}
          hint="Empty: the first of docs/README.md, internal/docs/README.md and README.md."
        />
        <Submit verb="Save" request={choose} />
      </Form>
    </Dialog>
  );
}

import { Link } from "@tanstack/react-router";
import { Plus } from "lucide-react";
import { useState } from "react";
import { useCodeView } from "@/features/code/ide/model/view";
import { Ago } from "@/shared/ui/Ago";
import { Button } from "@/shared/ui/Button";
import { SearchField } from "@/shared/ui/filters";
import { Pager } from "@/shared/ui/Pager";
import { Empty, Loaded } from "@/shared/ui/states";
import { Badge } from "@/shared/ui/status";
import { useEntries } from "../model/api";
import { EntryView } from "./EntryView";
import { NewEntryDialog } from "./NewEntryDialog";

export function Changelog({ project }: { project: string }) {
  const [{ entry, q, page }, { change, show }] = useCodeView();
  const [adding, setAdding] = useState(false);
  const entries = useEntries(project, q ?? "", page);
  if (entry) return <EntryView id={entry} onClose={() => show({ q, page })} />;
  return (
    <>
      <div className="cluster code-tools">
        <SearchField
          label="Search the changelog"
          placeholder="Search"
          value={q}
          onChange={(q) => change({ q })}
        />
        <span className="grow wide-only" />
        <Button variant="primary" icon={Plus} onClick={() => setAdding(true)}>
          New entry
        </Button>
      </div>
      <Loaded query={entries}>
        {({ items, total }) =>
          total === 0 ? (
            <Empty title={q ? "Nothing matches" : "No entries yet"}>
              {!q && "An agent writes short release notes from landed tasks, commits or a version."}
            </Empty>
          ) : (
            <>
              <ul className="card rows">
                {items.map(({ id, title, scope, created_at, writing, fallback }) => (
                  <li key={id} className="row">
                    <div className="grow">
                      <Link
                        to="/code"
                        search={{ project, tab: "changelog", entry: id, q, page }}
                        className="row-link"
                      >
                        {title}
                      </Link>
                      <p className="meta">
                        <span>{scope}</span>
                        <Ago time={created_at} />
                      </p>
                    </div>
                    {writing && <Badge label="Writing" tone="working" />}
                    {fallback && <Badge label="Fallback" tone="attention" />}
                  </li>
                ))}
              </ul>
              <Pager page={page} total={total} onChange={(to) => change({ page: to })} />
            </>
          )
        }
      </Loaded>
      {adding && (
        <NewEntryDialog
          project={project}
          onClose={(added) => {
            setAdding(false);
            if (added) show({ entry: added });
          }}
        />
      )}
    </>
  );
}

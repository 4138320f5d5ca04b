import { Link } from "@tanstack/react-router";
import { Plus } from "lucide-react";
import { useDeferredValue, useState } from "react";
import { useCodeView } from "@/features/ide/model/view";
import { Ago } from "@/shared/ui/Ago";
import { Button } from "@/shared/ui/Button";
import { Pager } from "@/shared/ui/Pager";
import { Empty, Loaded } from "@/shared/ui/states";
import { Badge } from "@/shared/ui/status";
import { useEntries } from "../model/api";
import { EntryView } from "./EntryView";
import { NewEntryDialog } from "./NewEntryDialog";

export function Changelog({ project }: { project: string }) {
  const [{ entry, page }, show] = useCodeView();
  const [search, setSearch] = useState("");
  const [adding, setAdding] = useState(false);
  const entries = useEntries(project, useDeferredValue(search), page);
  if (entry) return <EntryView id={entry} onClose={() => show({ page })} />;
  return (
    <>
      <div className="cluster code-tools">
        <input
          className="input"
          type="search"
          aria-label="Search the changelog"
          placeholder="Search"
          maxLength={200}
          value={search}
          onChange={({ target }) => {
            setSearch(target.value);
            if (page) show({});
          }}
        />
        <span className="grow wide-only" />
        <Button variant="primary" icon={Plus} onClick={() => setAdding(true)}>
          New entry
        </Button>
      </div>
      <Loaded query={entries}>
        {({ items, total }) =>
          total === 0 ? (
            <Empty title={search ? "Nothing matches" : "No entries yet"}>
              {!search &&
                "An agent writes short release notes from done tasks, commits or a version."}
            </Empty>
          ) : (
            <>
              <ul className="card rows">
                {items.map(({ id, title, scope, created_at, writing, fallback }) => (
                  <li key={id} className="row">
                    <div className="grow">
                      <Link
                        to="/code"
                        search={{ project, tab: "changelog", entry: id, page }}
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
              <Pager page={page} total={total} onChange={(to) => show({ page: to })} />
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

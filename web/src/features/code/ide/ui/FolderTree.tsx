import { Link } from "@tanstack/react-router";
import { ChevronRight, File, FileSymlink } from "lucide-react";
import { useState, type ReactElement } from "react";
import { Loaded } from "@/shared/ui/states";
import { useFolder, type Checkout } from "../model/api";

interface TreeProps {
  checkout: Checkout;
  folder: string;
  /** The file that is open, whose folders begin unfolded. */
  shown?: string;
}

export function FolderTree({ checkout, folder, shown }: TreeProps): ReactElement {
  return (
    <Loaded query={useFolder(checkout, folder)}>
      {({ entries, total }) => (
        <ul>
          {entries.map(({ name, kind, changed }) => {
            const path = folder ? `${folder}/${name}` : name;
            const label = <Label name={name} changed={changed} />;
            return (
              <li key={name}>
                {kind === "folder" ? (
                  <Subfolder checkout={checkout} folder={path} shown={shown} label={label} />
                ) : (
                  <Link to="/code" search={{ ...checkout, path }}>
                    {kind === "link" ? <FileSymlink /> : <File />}
                    {label}
                  </Link>
                )}
              </li>
            );
          })}
          {total === 0 && <li className="faint">Empty</li>}
          {total > entries.length && (
            <li className="faint">And {(total - entries.length).toLocaleString()} more</li>
          )}
        </ul>
      )}
    </Loaded>
  );
}

function Subfolder({ label, ...tree }: TreeProps & { label: ReactElement }) {
  const [chosen, setOpen] = useState<boolean>();
  const leadsToShown = !!tree.shown?.startsWith(`${tree.folder}/`);
  if (leadsToShown && chosen === undefined) setOpen(true);
  const open = chosen ?? leadsToShown;
  return (
    <>
      <button aria-expanded={open} onClick={() => setOpen(!open)}>
        <ChevronRight />
        {label}
      </button>
      {open && <FolderTree {...tree} />}
    </>
  );
}

function Label({ name, changed }: { name: string; changed: boolean }) {
  return (
    <>
      <span className="grow">{name}</span>
      {changed && <span className="lamp" data-tone="attention" role="img" aria-label="changed" />}
    </>
  );
}

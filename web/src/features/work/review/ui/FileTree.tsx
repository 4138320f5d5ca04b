import type { ChangedFile } from "../model/api";
import { LineCounts } from "./LineCounts";

interface FileTreeProps {
  files: ChangedFile[];
  onPick: (index: number) => void;
}

export function FileTree({ files, onPick }: FileTreeProps) {
  const folders = new Map<string, { file: ChangedFile; index: number }[]>();
  files.forEach((file, index) => {
    const folder = file.path.slice(0, file.path.lastIndexOf("/") + 1);
    if (!folders.has(folder)) folders.set(folder, []);
    folders.get(folder)?.push({ file, index });
  });
  return (
    <nav className="file-tree" aria-label="Changed files">
      {[...folders.keys()].sort().map((folder) => (
        <div key={folder}>
          {folder && <p className="folder">{folder}</p>}
          <ul>
            {folders.get(folder)?.map(({ file, index }) => (
              <li key={index}>
                <button onClick={() => onPick(index)}>
                  <span className="grow">{file.path.slice(folder.length)}</span>
                  <LineCounts {...file} />
                </button>
              </li>
            ))}
          </ul>
        </div>
      ))}
    </nav>
  );
}

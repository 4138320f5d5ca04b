import { useId, useState } from "react";
import { TextField } from "@/shared/ui/fields";
import { useFolders } from "../model/api";

interface FolderFieldProps {
  path?: string;
  required?: boolean;
  onChange?: (path: string) => void;
}

/** A path on the server, which offers the folders below what has been typed. */
export function FolderField({ path, required = true, onChange }: FolderFieldProps) {
  const list = useId();
  const [inside, setInside] = useState("");
  const { data: names = [] } = useFolders(inside);
  return (
    <>
      <TextField
        label="Repository folder"
        hint="A git repository on the machine that runs Dalang. Type / or ~/ for its folders."
        name="path"
        defaultValue={path}
        placeholder="~/code/shop"
        list={list}
        autoComplete="off"
        maxLength={4096}
        onChange={({ target: { value } }) => {
          setInside(value.slice(0, value.lastIndexOf("/") + 1));
          onChange?.(value);
        }}
        mono
        required={required}
      />
      <datalist id={list}>
        {names.map((name) => (
          <option key={name} value={inside + name} />
        ))}
      </datalist>
    </>
  );
}

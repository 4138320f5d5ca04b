import { useRef, type ComponentProps } from "react";
import { Button, IconButton } from "./Button";

type FilePickerProps = Omit<ComponentProps<typeof IconButton>, "label"> & {
  /** For a button that is only its icon. */
  label?: string;
  accept?: string;
  multiple?: boolean;
  onPick: (...files: [File, ...File[]]) => void;
};

export function FilePicker({ label, accept, multiple, onPick, ...rest }: FilePickerProps) {
  const input = useRef<HTMLInputElement>(null);
  const open = () => input.current?.click();
  return (
    <>
      {label ? (
        <IconButton {...rest} label={label} onClick={open} />
      ) : (
        <Button {...rest} onClick={open} />
      )}
      <input
        ref={input}
        hidden
        type="file"
        accept={accept}
        multiple={multiple}
        onChange={({ target }) => {
          const [first, ...others] = target.files ?? [];
          if (first) onPick(first, ...others);
          target.value = ""; // or the same file could not be picked again
        }}
      />
    </>
  );
}

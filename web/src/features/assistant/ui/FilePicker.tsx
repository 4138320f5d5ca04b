import { useRef, type ComponentProps } from "react";
import { Button } from "@/shared/ui/Button";

export function FilePicker({
  accept,
  onPick,
  ...button
}: ComponentProps<typeof Button> & { accept: string; onPick: (file: File) => void }) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button {...button} onClick={() => input.current?.click()} />
      <input
        ref={input}
        hidden
        type="file"
        accept={accept}
        onChange={({ target }) => {
          if (target.files?.[0]) onPick(target.files[0]);
          target.value = "";
        }}
      />
    </>
  );
}

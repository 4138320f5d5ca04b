import { useEffect, useState, type ClipboardEvent, type DragEvent } from "react";
import { keepDraftFiles, readDraftFiles } from "@/shared/lib/draftFiles";
import { IMAGE_TYPES, LARGEST_IMAGE, MOST_IMAGES } from "./api";

function refusal(file: File, taken: number): string | undefined {
  if (!IMAGE_TYPES.includes(file.type)) return `${file.name} is not a PNG, JPEG, GIF or WebP.`;
  if (file.size > LARGEST_IMAGE) return `${file.name} is over the limit of 10 MiB.`;
  return taken >= MOST_IMAGES ? `At most ${MOST_IMAGES} images can be sent.` : undefined;
}

/** The images of a form that is not sent yet, kept as `draft`. Spread `receiver` on the form. */
export function usePickedImages(draft: string) {
  const [files, show] = useState<File[]>([]);
  const [problem, setProblem] = useState<string>();

  useEffect(() => {
    void readDraftFiles(draft).then((kept) => show((now) => (now.length > 0 ? now : kept)));
  }, [draft]);

  function setFiles(picked: File[]) {
    show(picked);
    keepDraftFiles(draft, picked);
  }

  function add(offered: Iterable<File>) {
    const taken = [...files];
    setProblem(undefined);
    for (const file of offered) {
      const why = refusal(file, taken.length);
      if (why) setProblem(why);
      else taken.push(file);
    }
    if (taken.length > files.length) setFiles(taken);
  }

  const receiver = {
    onPaste: ({ clipboardData }: ClipboardEvent) => add(clipboardData.files),
    onDragOver: (event: DragEvent) => event.preventDefault(),
    onDrop: (event: DragEvent) => {
      if (event.dataTransfer.files.length > 0) event.preventDefault();
      add(event.dataTransfer.files);
    },
  };
  const remove = (file: File) => setFiles(files.filter((other) => other !== file));
  return { files, problem, add, remove, receiver, clear: () => setFiles([]) };
}

export type PickedImages = ReturnType<typeof usePickedImages>;

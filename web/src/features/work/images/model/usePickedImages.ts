import { useEffect, useState, type ClipboardEvent, type DragEvent } from "react";
import { keepDraftFiles, readDraftFiles } from "@/shared/lib/draftFiles";
import { IMAGE_TYPES, LARGEST_IMAGE, MOST_IMAGES } from "./api";

function refusal(file: File, taken: number): string | undefined {
  if (!IMAGE_TYPES.includes(file.type)) return `${file.name} is not a PNG, JPEG, GIF or WebP.`;
  if (file.size > LARGEST_IMAGE) return `${file.name} is over the limit of 10 MiB.`;
  return taken >= MOST_IMAGES ? `A task takes at most ${MOST_IMAGES} images.` : undefined;
}

const DRAFT = "new task";

/** The images of a task that is not added yet. Spread `receiver` on its form. */
export function usePickedImages() {
  const [files, show] = useState<File[]>([]);
  const [problem, setProblem] = useState<string>();

  useEffect(() => {
    void readDraftFiles(DRAFT).then((kept) => show((now) => (now.length > 0 ? now : kept)));
  }, []);

  function setFiles(picked: File[]) {
    show(picked);
    keepDraftFiles(DRAFT, picked);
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

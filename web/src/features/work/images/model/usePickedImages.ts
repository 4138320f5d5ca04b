import { useState, type ClipboardEvent, type DragEvent } from "react";
import { Store, useStore } from "@/shared/lib/store";
import { IMAGE_TYPES, LARGEST_IMAGE, MOST_IMAGES } from "./api";

function refusal(file: File, taken: number): string | undefined {
  if (!IMAGE_TYPES.includes(file.type)) return `${file.name} is not a PNG, JPEG, GIF or WebP.`;
  if (file.size > LARGEST_IMAGE) return `${file.name} is over the limit of 10 MiB.`;
  return taken >= MOST_IMAGES ? `A task takes at most ${MOST_IMAGES} images.` : undefined;
}

/** Too large for storage, they outlive a dialog that is closed, though not the page. */
const picked = new Store<File[]>([]);

/** The images of a task that is not added yet. Spread `receiver` on its form. */
export function usePickedImages() {
  const [files, setFiles] = [useStore(picked), picked.set];
  const [problem, setProblem] = useState<string>();

  function add(offered: Iterable<File>) {
    const taken = [...files];
    setProblem(undefined);
    for (const file of offered) {
      const why = refusal(file, taken.length);
      if (why) setProblem(why);
      else taken.push(file);
    }
    setFiles(taken);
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

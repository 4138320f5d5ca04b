import { ImagePlus, X } from "lucide-react";
import { useCallback, useRef } from "react";
import { Button } from "@/shared/ui/Button";
import { Notice } from "@/shared/ui/status";
import { IMAGE_TYPES } from "../model/api";
import type { PickedImages } from "../model/usePickedImages";
import "./images.css";

export function ImagePicker({ images }: { images: PickedImages }) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <div className="cluster">
        {images.files.map((file, index) => (
          <Thumbnail key={index} file={file} onRemove={() => images.remove(file)} />
        ))}
        <Button icon={ImagePlus} onClick={() => input.current?.click()}>
          Add an image
        </Button>
        {images.files.length === 0 && <span className="faint">Or paste one.</span>}
        <input
          ref={input}
          type="file"
          accept={IMAGE_TYPES.join()}
          multiple
          hidden
          onChange={({ target }) => {
            images.add(target.files ?? []);
            target.value = "";
          }}
        />
      </div>
      {images.problem && <Notice tone="failed">{images.problem}</Notice>}
    </>
  );
}

function Thumbnail({ file, onRemove }: { file: File; onRemove: () => void }) {
  const show = useCallback(
    (image: HTMLImageElement) => {
      const url = (image.src = URL.createObjectURL(file));
      return () => URL.revokeObjectURL(url);
    },
    [file],
  );
  return (
    <button type="button" className="thumbnail" title="Remove" onClick={onRemove}>
      <img ref={show} alt={`Remove ${file.name}`} />
      <X />
    </button>
  );
}

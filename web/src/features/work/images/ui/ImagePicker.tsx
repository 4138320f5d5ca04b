import { ImagePlus, X } from "lucide-react";
import { useCallback } from "react";
import { FilePicker } from "@/shared/ui/FilePicker";
import { Notice } from "@/shared/ui/status";
import { IMAGE_TYPES } from "../model/api";
import type { PickedImages } from "../model/usePickedImages";
import "./images.css";

export function ImagePicker({ images }: { images: PickedImages }) {
  return (
    <>
      <div className="cluster">
        <Thumbnails images={images} />
        <FilePicker
          multiple
          icon={ImagePlus}
          accept={IMAGE_TYPES.join()}
          onPick={(...files) => images.add(files)}
        >
          Add an image
        </FilePicker>
        {images.files.length === 0 && <span className="faint">Or paste one.</span>}
      </div>
      {images.problem && <Notice tone="failed">{images.problem}</Notice>}
    </>
  );
}

export function Thumbnails({ images }: { images: PickedImages }) {
  return images.files.map((file, index) => (
    <Thumbnail key={index} file={file} onRemove={() => images.remove(file)} />
  ));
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

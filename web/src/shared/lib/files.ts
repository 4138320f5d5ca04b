import { useMutation } from "@tanstack/react-query";

const LARGEST_FILE = 4 * 1024 * 1024;

export function useFileText() {
  return useMutation({
    mutationFn: async (file: File) => {
      if (file.size > LARGEST_FILE) throw new Error("The file is too large: the limit is 4 MiB.");
      const bytes = await file.arrayBuffer();
      try {
        return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
      } catch {
        throw new Error("The file is not UTF-8 text. Save it as “CSV UTF-8”, or paste its text.");
      }
    },
    meta: { inline: true },
  });
}

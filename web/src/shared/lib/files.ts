import { useMutation } from "@tanstack/react-query";

export function useFileText(mostMiB = 4) {
  return useMutation({
    mutationFn: async (file: File) => {
      if (file.size > mostMiB * 1024 * 1024) {
        throw new Error(`The file is too large: the limit is ${mostMiB} MiB.`);
      }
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

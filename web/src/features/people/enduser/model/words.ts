import { oneOf, remembered, Store, useStore } from "@/shared/lib/store";
import { INDONESIAN } from "./indonesian";

export type Language = "en" | "id";
export type Words = keyof typeof INDONESIAN;

/** Only the end user's page changes it, so the control room stays in English. */
export const language = new Store<Language>("en");
const chosen = remembered("language", (saved) => oneOf([null, "en", "id"], saved));

export function chooseLanguage(choice: Language): void {
  chosen.set(choice);
  language.set(choice);
}

/** By a language's tag or name, unless the user has chosen. */
export function startIn(hint: string): void {
  language.set(chosen.get() ?? (/^id\b|indonesia/i.test(hint) ? "id" : "en"));
}

const filled = (text: string, values: (string | number)[]) =>
  text.replace(/\{\}/g, () => String(values.shift()));

/** A hook that translates the texts of one page, given each by its English. */
export function translating<Text extends string>(indonesian: Record<Text, string>) {
  const translators = {
    en: (words: Text, ...values: (string | number)[]) => filled(words, values),
    id: (words: Text, ...values: (string | number)[]) => filled(indonesian[words], values),
  };
  return function useTranslator() {
    return translators[useStore(language)];
  };
}

export const useWords = translating(INDONESIAN);

export function useDay(): (time: number | string) => string {
  const locale = useStore(language);
  return (time) =>
    new Date(typeof time === "number" ? time * 1000 : `${time}T12:00`).toLocaleDateString(locale, {
      day: "numeric",
      month: "short",
    });
}

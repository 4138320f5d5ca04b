import { Store, useStore } from "./store";

export function matching(media: string): Store<boolean> {
  const query = matchMedia(media);
  const matches = new Store(query.matches);
  query.addEventListener("change", () => matches.set(query.matches));
  return matches;
}

const narrow = matching("(width <= 800px)");

/** Whether the page has its phone layout. */
export const useNarrow = () => useStore(narrow);

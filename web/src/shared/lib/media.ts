import { Store, useStore } from "./store";

const query = matchMedia("(width <= 800px)");
const narrow = new Store(query.matches);
query.addEventListener("change", () => narrow.set(query.matches));

/** Whether the page has its phone layout. */
export const useNarrow = () => useStore(narrow);

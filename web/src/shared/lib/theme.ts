import { oneOf, remembered } from "./store";

export const theme = remembered("theme", (saved) => oneOf(["system", "light", "dark"], saved));

export function followTheme(): void {
  const apply = () => (document.documentElement.dataset.theme = theme.get());
  apply();
  theme.subscribe(apply);
}

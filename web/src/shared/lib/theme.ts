import { matching } from "./media";
import { oneOf, remembered, useStore } from "./store";

export const theme = remembered("theme", (saved) => oneOf(["system", "light", "dark"], saved));

export function followTheme(): void {
  const apply = () => (document.documentElement.dataset.theme = theme.get());
  apply();
  theme.subscribe(apply);
}

const systemIsDark = matching("(prefers-color-scheme: dark)");

/** For what is drawn in script, and so cannot follow the theme through CSS. */
export function useDark(): boolean {
  const [chosen, isDark] = [useStore(theme), useStore(systemIsDark)];
  return chosen === "system" ? isDark : chosen === "dark";
}

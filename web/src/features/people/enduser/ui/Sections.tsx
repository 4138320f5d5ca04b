import type { LucideIcon } from "lucide-react";
import { useWords } from "../model/words";

interface SectionsProps<Name extends string> {
  names: Name[];
  icons: Record<Name, LucideIcon>;
  shown: Name;
  translate: (name: Name) => string;
  onChoose: (name: Name) => void;
}

/** The bar of an end user's page: at the top, or on a phone at the bottom. */
export function Sections<Name extends string>({
  names,
  icons,
  shown,
  translate,
  onChoose,
}: SectionsProps<Name>) {
  const t = useWords();
  return (
    <nav aria-label={t("Sections")} hidden={names.length === 1}>
      {names.map((name) => {
        const Icon: LucideIcon = icons[name];
        return (
          <button key={name} aria-current={name === shown} onClick={() => onChoose(name)}>
            <Icon />
            {translate(name)}
          </button>
        );
      })}
    </nav>
  );
}

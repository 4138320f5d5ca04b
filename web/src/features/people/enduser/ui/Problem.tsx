import type { ComponentProps, ReactNode } from "react";
import { useStore } from "@/shared/lib/store";
import { Button } from "@/shared/ui/Button";
import { Loaded } from "@/shared/ui/states";
import { Notice } from "@/shared/ui/status";
import { explain } from "../model/problems";
import { language, useWords } from "../model/words";

/** An error in the user's language. */
export function Problem({
  error,
  action,
}: {
  error: { code?: string; message: string } | null;
  action?: ReactNode;
}) {
  const current = useStore(language);
  return (
    error && (
      <Notice tone="failed" action={action}>
        {explain(error, current)}
      </Notice>
    )
  );
}

/** `Loaded`, in the user's language. */
export function Shown<Data>({ query, children }: ComponentProps<typeof Loaded<Data>>) {
  const t = useWords();
  if (query.data !== undefined || !query.error) return <Loaded query={query}>{children}</Loaded>;
  return (
    <Problem
      error={query.error}
      action={<Button onClick={() => void query.refetch()}>{t("Try again")}</Button>}
    />
  );
}

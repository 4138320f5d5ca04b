import { Button } from "@/shared/ui/Button";
import { usePortalWords } from "../model/words";

interface Growing {
  hasNextPage: boolean;
  isFetchingNextPage: boolean;
  fetchNextPage: () => unknown;
}

export function ShowMore({ list }: { list: Growing }) {
  const t = usePortalWords();
  return (
    list.hasNextPage && (
      <Button busy={list.isFetchingNextPage} onClick={() => void list.fetchNextPage()}>
        {t("Show more")}
      </Button>
    )
  );
}

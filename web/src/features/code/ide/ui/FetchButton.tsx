import { RefreshCw } from "lucide-react";
import { Button } from "@/shared/ui/Button";
import { useFetch } from "../model/api";

export function FetchButton({ project }: { project: string }) {
  const fetch = useFetch(project);
  return (
    <Button icon={RefreshCw} busy={fetch.isPending} onClick={() => fetch.mutate()}>
      Fetch
    </Button>
  );
}

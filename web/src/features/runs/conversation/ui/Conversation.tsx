import { ArrowDown } from "lucide-react";
import { useDeferredValue, useEffect, useRef, type ReactNode } from "react";
import { Button } from "@/shared/ui/Button";
import { Loaded } from "@/shared/ui/states";
import { useConversation } from "../model/api";
import { useEndScroll } from "../model/useEndScroll";
import { Items } from "./Items";
import "./conversation.css";

interface ConversationProps {
  runId: string;
  /** The item that is shown above already, as the summary. */
  summaryId?: number;
  /** What has yet to become part of it: open questions, and messages on their way. */
  children: ReactNode;
}

export function Conversation({ runId, summaryId, children }: ConversationProps) {
  const { query, earlier } = useConversation(runId);
  // A page of Markdown is drawn a little at a time, between frames.
  const loaded = useDeferredValue(query.data);
  const first = loaded?.items[0]?.id;
  const { box, isAway, toEnd } = useEndScroll(first);
  const top = useRef<HTMLDivElement>(null);
  const { mutate: pageBack, isPending, isError } = earlier;
  const canPageBack = !isPending && !isError && first === query.data?.items[0]?.id;

  useEffect(() => {
    if (!top.current || !canPageBack) return;
    const near = new IntersectionObserver((seen) => seen.at(-1)?.isIntersecting && pageBack(), {
      root: box.current,
      rootMargin: "1500px",
    });
    near.observe(top.current);
    return () => near.disconnect();
  }, [box, first, canPageBack, pageBack]);

  return (
    <div className="conversation-frame">
      <div ref={box} className="conversation" role="region" aria-label="Conversation" tabIndex={0}>
        <div className="conversation-column">
          {loaded?.hasEarlier && (
            <div ref={top} className="conversation-top">
              <Button variant="quiet" busy={isPending} onClick={() => pageBack()}>
                Show earlier
              </Button>
            </div>
          )}
          <Loaded query={{ data: loaded, error: query.error, refetch: query.refetch }}>
            {(loaded) =>
              loaded.items.length > 0 ? (
                <Items {...{ runId, loaded, summaryId }} />
              ) : (
                <p className="faint">Nothing has been said yet.</p>
              )
            }
          </Loaded>
          {children}
        </div>
      </div>
      {isAway && (
        <Button className="conversation-end" icon={ArrowDown} onClick={toEnd}>
          Latest
        </Button>
      )}
    </div>
  );
}

import type { ReactElement } from "react";
import {
  useMarkRead,
  useNotifications,
  useUnreadCount,
} from "@/features/base/notifications/model/api";
import { NotificationRow } from "@/features/base/notifications/ui/NotificationRow";
import { usePage } from "@/shared/lib/view";
import { Button } from "@/shared/ui/Button";
import { Page } from "@/shared/ui/layout";
import { Pager, paging } from "@/shared/ui/Pager";
import { Empty, Loaded } from "@/shared/ui/states";

export function NotificationsPage(): ReactElement {
  const pager = usePage();
  const markRead = useMarkRead();
  const unread = useUnreadCount();
  return (
    <Page
      reading
      title="Notifications"
      lede="What happened. What waits for you is in the inbox."
      actions={
        unread > 0 && <Button onClick={() => markRead.mutate({ ids: null })}>Mark all read</Button>
      }
    >
      <Loaded query={useNotifications(paging(pager.page))}>
        {({ items, total }) =>
          total === 0 ? (
            <Empty title="No news">Finished tasks, landings and failures show here.</Empty>
          ) : (
            <div className="stack">
              <ul className="card rows">
                {items.map((notification) => (
                  <NotificationRow key={notification.id} notification={notification} />
                ))}
              </ul>
              <Pager {...pager} total={total} />
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}

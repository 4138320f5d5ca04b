import { useMutation, useQuery } from "@tanstack/react-query";
import { request } from "@/shared/api/client";
import { keyOf } from "@/shared/api/hooks";

/** Browsers offer push only to a secure page, and an iPhone only to an installed one. */
export const canPush = "serviceWorker" in navigator && "PushManager" in window;

async function ownSubscription() {
  return (await navigator.serviceWorker.getRegistration())?.pushManager.getSubscription();
}

export const usePush = () =>
  useQuery({
    queryKey: keyOf("/api/push"),
    queryFn: async () => {
      const status = await request("get", "/api/push");
      return { ...status, subscribed: status.subscribed && !!(await ownSubscription()) };
    },
    enabled: canPush,
    meta: { follows: ["push"] },
  });

async function subscribe(applicationServerKey: string) {
  // First, while the tap still counts as the reason for asking.
  if ((await Notification.requestPermission()) !== "granted") {
    throw new Error("This browser blocks notifications from Dalang. Allow them in its settings.");
  }
  await navigator.serviceWorker.register("/service-worker.js");
  const { pushManager } = await navigator.serviceWorker.ready;
  await (await ownSubscription())?.unsubscribe(); // it may be for an earlier key
  const subscription = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey });
  const { p256dh = "", auth = "" } = subscription.toJSON().keys ?? {};
  await request("put", "/api/push", { body: { endpoint: subscription.endpoint, p256dh, auth } });
}

async function unsubscribe() {
  await request("delete", "/api/push");
  await (await ownSubscription())?.unsubscribe();
}

export const useSwitchPush = () =>
  useMutation({
    mutationFn: ({ on, key }: { on: boolean; key: string }) =>
      on ? subscribe(key) : unsubscribe(),
    meta: { inline: true },
  });

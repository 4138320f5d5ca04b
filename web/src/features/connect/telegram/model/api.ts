import type { Schemas } from "@/shared/api/client";
import { useAction, useGet } from "@/shared/api/hooks";

export type TelegramState = Schemas["TelegramOut"];

export const useTelegram = () =>
  useGet("/api/telegram", { meta: { follows: ["telegram", "setting"] } });

export const useChangeTelegram = () => useAction("patch", "/api/telegram", { inline: true });

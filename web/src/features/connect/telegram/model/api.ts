import { useMutation, useQuery } from "@tanstack/react-query";
import { api, body, type Schemas } from "@/shared/api/client";

export type TelegramState = Schemas["TelegramOut"];

export function useTelegram() {
  return useQuery({
    queryKey: ["telegram"],
    queryFn: () => body(api.GET("/api/telegram")),
    meta: { follows: ["telegram", "setting"] },
  });
}

export function useChangeTelegram() {
  return useMutation({
    mutationFn: (change: Schemas["TelegramChange"]) =>
      body(api.PATCH("/api/telegram", { body: change })),
    meta: { inline: true },
  });
}

export function useTestTelegram() {
  return useMutation({ mutationFn: () => body(api.POST("/api/telegram/test")) });
}

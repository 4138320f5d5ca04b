import { remembered } from "@/shared/lib/store";

export const predictiveEcho = remembered("predictive-echo", (saved) => saved !== false);

import { remembered } from "@/shared/lib/store";

export const showPuppet = remembered("puppet", (saved) => saved === true);

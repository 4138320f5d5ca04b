import { useState, type ReactNode } from "react";
import { ConfirmDialog, type Confirmation } from "./Dialog";

/** Render the first value somewhere; call the second to ask. */
export function useConfirm(): [ReactNode, (confirmation: Confirmation) => void] {
  const [asked, ask] = useState<Confirmation>();
  return [asked && <ConfirmDialog {...asked} onClose={() => ask(undefined)} />, ask];
}

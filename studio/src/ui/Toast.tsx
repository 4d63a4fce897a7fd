import { X } from "lucide-react";
import { useEffect } from "react";
import { create } from "zustand";
import { Button } from "./Button";
import { ICONS } from "./Notice";

const SHOWN_FOR_MS = 7000;
const useToast = create<{ message: string | null; status: keyof typeof ICONS }>(() => ({
  message: null,
  status: "failed",
}));
const dismiss = () => useToast.setState({ message: null });

export const tell = (status: keyof typeof ICONS, message: string) =>
  useToast.setState({ status, message });

/** Tell the user why what they asked for did not happen. */
export function complain(cause: unknown) {
  tell("failed", cause instanceof Error ? cause.message : String(cause));
}

export function Toast() {
  const toast = useToast();
  useEffect(() => {
    if (!toast.message) return;
    const timer = setTimeout(dismiss, SHOWN_FOR_MS);
    addEventListener("pointerdown", dismiss);
    return () => {
      clearTimeout(timer);
      removeEventListener("pointerdown", dismiss);
    };
  }, [toast]);
  if (!toast.message) return null;
  const Icon = ICONS[toast.status];
  return (
    <div className="floating toast row" role="alert" data-status={toast.status}>
      <Icon className="toned" />
      <span className="grow">{toast.message}</span>
      <Button
        look="ghost"
        className="square small"
        icon={X}
        aria-label="Dismiss"
        onClick={dismiss}
      />
    </div>
  );
}

import { CircleAlert, X } from "lucide-react";
import { useEffect } from "react";
import { create } from "zustand";
import { Button } from "./Button";

const SHOWN_FOR_MS = 7000;
const useToast = create<{ message: string | null }>(() => ({ message: null }));
const dismiss = () => useToast.setState({ message: null });

/** Tell the user why what they asked for did not happen. */
export function complain(cause: unknown) {
  useToast.setState({ message: cause instanceof Error ? cause.message : String(cause) });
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
  return (
    <div className="floating toast row" role="alert" data-status="failed">
      <CircleAlert className="toned" />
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

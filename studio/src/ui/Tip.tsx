import { Tooltip } from "radix-ui";
import type { FocusEvent, ReactElement, ReactNode } from "react";

interface Props {
  text: ReactNode;
  keys?: string;
  side?: "top" | "right" | "bottom" | "left";
  children: ReactElement;
}

/** Focus that comes back from a closed menu or another window is no request for help. */
const unlessReturning = (event: FocusEvent) => event.relatedTarget || event.preventDefault();

export function Tip({ text, keys, side, children }: Props) {
  return (
    <Tooltip.Root>
      <Tooltip.Trigger asChild onFocus={unlessReturning}>
        {children}
      </Tooltip.Trigger>
      <Tooltip.Portal>
        <Tooltip.Content className="floating tip" side={side} sideOffset={6} collisionPadding={8}>
          {text}
          {keys && <Keys keys={keys} />}
        </Tooltip.Content>
      </Tooltip.Portal>
    </Tooltip.Root>
  );
}

const MOD = navigator.userAgent.includes("Mac") ? "⌘" : "Ctrl";

/** Draws a shortcut such as `Mod+Shift+Z`. */
export function Keys({ keys }: { keys: string }) {
  return <kbd>{keys.replace("Mod", MOD).replace(/\+(?=.)/g, " ")}</kbd>;
}

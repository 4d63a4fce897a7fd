/** How the window is arranged. The browser remembers what is a matter of taste. */

import { create } from "zustand";
import { persist } from "zustand/middleware";
import { useFlow } from "../flow/store";

export const DRAWER_TABS = ["Chat", "Runs", "Console", "YAML"] as const;
export type DrawerTab = (typeof DRAWER_TABS)[number];

interface Panels {
  theme: "system" | "light" | "dark";
  /** Until it is chosen, only a large flow has one. */
  minimap: boolean | null;
  /** Whether the flow list, the palette and the Inspector are shown. */
  sides: boolean;
  /** Whether the Inspector shows what the selection did in the run. */
  lastRun: boolean;
  drawer: DrawerTab | null;
  drawerHeight: number;
  dialog: "settings" | "shortcuts" | null;
}

export const usePanels = create<Panels>()(
  persist(
    (): Panels => ({
      theme: "system",
      minimap: null,
      sides: true,
      lastRun: true,
      drawer: null,
      drawerHeight: 320,
      dialog: null,
    }),
    {
      name: "plait.panels",
      partialize: ({ theme, minimap, lastRun, drawerHeight }) => ({
        theme,
        minimap,
        lastRun,
        drawerHeight,
      }),
    },
  ),
);

export const openDrawer = (drawer: DrawerTab | null) => usePanels.setState({ drawer });
export const openDialog = (dialog: Panels["dialog"]) => usePanels.setState({ dialog });
export const toggleSides = () => usePanels.setState(({ sides }) => ({ sides: !sides }));
export const toggleLastRun = () => usePanels.setState(({ lastRun }) => ({ lastRun: !lastRun }));

const LARGE_FLOW = 16;

export const toggleMinimap = () =>
  usePanels.setState(({ minimap }) => ({
    minimap: !(minimap ?? useFlow.getState().items.size >= LARGE_FLOW),
  }));

export function useMinimap(): boolean {
  const large = useFlow(({ items }) => items.size >= LARGE_FLOW);
  return usePanels(({ minimap }) => minimap) ?? large;
}

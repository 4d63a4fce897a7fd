/** How the window is arranged. The browser remembers what is a matter of taste. */

import { create } from "zustand";
import { persist } from "zustand/middleware";

export const DRAWER_TABS = ["Chat", "Runs", "Console", "YAML"] as const;
export type DrawerTab = (typeof DRAWER_TABS)[number];

interface Panels {
  theme: "system" | "light" | "dark";
  minimap: boolean;
  /** Whether the flow list, the palette and the Inspector are shown. */
  sides: boolean;
  drawer: DrawerTab | null;
  drawerHeight: number;
  dialog: "settings" | "shortcuts" | null;
}

export const usePanels = create<Panels>()(
  persist(
    (): Panels => ({
      theme: "system",
      minimap: true,
      sides: true,
      drawer: null,
      drawerHeight: 280,
      dialog: null,
    }),
    {
      name: "plait.panels",
      partialize: ({ theme, minimap, drawerHeight }) => ({ theme, minimap, drawerHeight }),
    },
  ),
);

export const openDrawer = (drawer: DrawerTab | null) => usePanels.setState({ drawer });
export const openDialog = (dialog: Panels["dialog"]) => usePanels.setState({ dialog });
export const toggle = (name: "minimap" | "sides") =>
  usePanels.setState((panels) => ({ [name]: !panels[name] }));

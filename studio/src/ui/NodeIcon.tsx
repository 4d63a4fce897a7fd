import { Box, type LucideIcon } from "lucide-react";
import { lazy, Suspense } from "react";
import * as common from "./commonIcons";

// The whole set is large, and only a plug-in's node needs it.
const AnyIcon = lazy(async () => {
  const icons: Record<string, LucideIcon> = (await import("./everyIcon")).icons;
  return {
    default({ name }: { name: string }) {
      const Icon = icons[name] ?? Box;
      return <Icon />;
    },
  };
});

/** The Lucide icon that a node type names, such as `git-branch`. */
export function NodeIcon({ icon = "circle-help" }: { icon?: string }) {
  const name = icon.replace(/(?:^|-)(\w)/g, (_, letter: string) => letter.toUpperCase());
  const Icon = (common as Record<string, LucideIcon>)[name];
  if (Icon) return <Icon />;
  return (
    <Suspense fallback={<Box />}>
      <AnyIcon name={name} />
    </Suspense>
  );
}

export function Tile({ of }: { of?: { icon: string; group: string } }) {
  return (
    <span className="tile" data-group={of?.group ?? ""}>
      <NodeIcon icon={of?.icon} />
    </span>
  );
}

import { CircleAlert, CircleCheck, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";

export const ICONS = { failed: CircleAlert, warning: TriangleAlert, done: CircleCheck };

interface Props {
  status: keyof typeof ICONS;
  remedy?: string;
  children: ReactNode;
}

export function Notice({ status, remedy, children }: Props) {
  const Icon = ICONS[status];
  return (
    <div className="notice" data-status={status}>
      <Icon />
      <div className="grow">
        {children}
        {remedy && <p className="faint">{remedy}</p>}
      </div>
    </div>
  );
}

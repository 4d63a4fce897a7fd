import {
  CircleAlert,
  CircleCheck,
  CirclePause,
  CircleStop,
  Gauge,
  LoaderCircle,
  type LucideIcon,
} from "lucide-react";

const ICONS: Record<string, LucideIcon> = {
  running: LoaderCircle,
  done: CircleCheck,
  failed: CircleAlert,
  refused: CircleAlert,
  limit: Gauge,
  waiting: CirclePause,
};

export function StatusIcon({ status }: { status: string }) {
  const Icon = ICONS[status] ?? CircleStop;
  const className = status === "running" ? "toned spin" : "toned";
  return <Icon className={className} data-status={status} aria-label={status} />;
}

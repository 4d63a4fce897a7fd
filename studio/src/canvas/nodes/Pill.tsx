import { labelOf } from "../../flow/store";
import { useNodeStatus } from "../../run/hooks";
import { pillText } from "../../run/pill";
import { usePaced } from "../../run/usePaced";
import { spent } from "../../ui/format";
import { Tip } from "../../ui/Tip";

export function Pill({ id }: { id: string }) {
  const status = useNodeStatus(id);
  const node = usePaced((run) => run.nodes.get(id));
  const text = node && status && pillText({ ...node, status }, labelOf);
  if (!text) return null;
  const pill = (
    <span className="pill" data-status={status}>
      {text}
    </span>
  );
  const more = status !== "running" && (node.end?.error ?? spent(node.end?.usage));
  return more ? <Tip text={more}>{pill}</Tip> : pill;
}

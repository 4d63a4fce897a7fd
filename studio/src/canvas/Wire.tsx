import { BaseEdge, type EdgeProps, getBezierPath } from "@xyflow/react";
import clsx from "clsx";
import { memo } from "react";
import { useRun } from "../run/store";
import type { BoardEdge } from "./board";

export const Wire = memo(function Wire(props: EdgeProps<BoardEdge>) {
  const { source, target, targetX, targetY, data } = props;
  const kind = data?.link.kind;
  const status = useRun(({ run: { nodes } }) => {
    const receiver = nodes.get(target) ?? (kind === "wire" ? nodes.get(source) : undefined);
    return nodes.get(source)?.status === "skipped" ? "skipped" : receiver?.status;
  });
  return (
    <g className={clsx("link", kind, status, { faulty: data?.link.faulty })}>
      <BaseEdge path={getBezierPath(props)[0]} />
      {kind === "wire" && <path className="arrow" d={`M${targetX - 5} ${targetY - 4}l5 4l-5 4z`} />}
    </g>
  );
});

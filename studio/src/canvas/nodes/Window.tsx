import { type NodeProps, NodeResizeControl } from "@xyflow/react";
import { memo } from "react";
import { ChatWindow } from "../../windows/ChatWindow";
import { EventsWindow } from "../../windows/EventsWindow";
import { TextWindow } from "../../windows/TextWindow";
import "../../windows/windows.css";
import type { BoardNode } from "../board";
import { savePlaces } from "../placing";

export const Window = memo(
  function Window({ id, data: { item } }: NodeProps<BoardNode>) {
    const Pane = { events: EventsWindow, chat: ChatWindow }[item.type] ?? TextWindow;
    return (
      <>
        <Pane item={item} />
        <NodeResizeControl
          className="resizer"
          minWidth={208}
          minHeight={104}
          onResizeEnd={(_, { x, y, width, height }) =>
            savePlaces({ [id]: { x, y, width, height } })
          }
        />
      </>
    );
  },
  (before, after) => before.data === after.data,
);

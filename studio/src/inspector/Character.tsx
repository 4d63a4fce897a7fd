/** What an agent keeps outside the flow's file. A part shows once it has the tool, or something. */

import { type ReactNode, useEffect, useReducer, useState } from "react";
import { call, patiently } from "../api/client";
import type { CharacterState, Revision } from "../api/generated";
import type { Item } from "../flow/items";
import { useFlow } from "../flow/store";
import { Spark } from "../run/Spark";
import { useRun } from "../run/store";
import { Button } from "../ui/Button";
import { dotted, when } from "../ui/format";
import { complain } from "../ui/Toast";
import "./character.css";
import { Memories } from "./Memories";

function useCharacter(flow: string, node: string) {
  const [kept, setKept] = useState<CharacterState>();
  const [changes, changed] = useReducer((count: number) => count + 1, 0);
  const history = useRun((shown) => shown.history);
  const update = useRun(({ run }) => run.lastMemoryUpdate);
  useEffect(() => {
    let wanted = true;
    patiently(async () => wanted && call("readCharacter", { flow, node })).then(
      (fresh) => wanted && fresh && setKept(fresh),
      (error) => wanted && error.status !== 404 && complain(error),
    );
    return () => void (wanted = false);
  }, [flow, node, changes, history, update]);
  return [kept, changed] as const;
}

export function Character({ item }: { item: Item }) {
  const flow = useFlow(({ path }) => path) ?? "";
  const items = useFlow((now) => now.items);
  const [kept, changed] = useCharacter(flow, item.id);
  if (!kept) return null;
  const { memories, revisions, sparks } = kept;
  const tools = [...item.badges, ...item.tool_edges.map((id) => items.get(id)?.type)];
  const revert = (to: number) =>
    call("revertRevision", { flow, node: item.id, to }).then(changed, complain);
  return (
    <>
      <Part
        title="Memories"
        count={memories.length}
        empty={tools.includes("memory") && "What it chooses to remember appears here."}
      >
        <Memories flow={flow} memories={memories} onChange={changed} />
      </Part>
      <Part
        title="Revisions"
        count={revisions.length}
        empty={tools.includes("self_prompt") && "It has not revised its instructions."}
      >
        <Revisions revisions={revisions} onRevert={revert} />
      </Part>
      <Part
        title="Sparks"
        count={sparks.length}
        empty={tools.includes("spark") && "Work that it starts from a chat appears here."}
      >
        <ul className="own-sparks">
          {sparks.map((spark) => (
            <Spark key={spark.run} spark={spark} />
          ))}
        </ul>
      </Part>
    </>
  );
}

function Part(props: { title: string; count: number; empty: string | false; children: ReactNode }) {
  const { title, count, empty, children } = props;
  if (!count && !empty) return null;
  return (
    <section className="kept" aria-label={title}>
      <h3 className="row field-name">
        {title}
        {count > 0 && <span className="chip">{count}</span>}
      </h3>
      {count ? children : <p className="faint">{empty}</p>}
    </section>
  );
}

function Revisions(props: { revisions: Revision[]; onRevert: (to: number) => void }) {
  const { revisions, onRevert } = props;
  const choice = (number: number, active: boolean) =>
    active ? (
      <span className="chip" data-status="done">
        In force
      </span>
    ) : (
      <Button look="ghost" onClick={() => onRevert(number)}>
        Revert to this
      </Button>
    );
  return (
    <ul className="notes">
      {revisions.map(({ number, text, saved, active }) => (
        <li key={number}>
          <p>{text}</p>
          <footer className="row">
            <span className="grow figure">{dotted(`#${number}`, when(saved))}</span>
            {choice(number, active)}
          </footer>
        </li>
      ))}
      <li className="row">
        <span className="grow faint">The prompt alone</span>
        {choice(0, !revisions.some(({ active }) => active))}
      </li>
    </ul>
  );
}

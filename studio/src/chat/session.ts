/** The drawer's conversation with the open flow. The server keeps it; the tab keeps its name. */

import { create } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";
import { call, patiently } from "../api/client";
import type { Chat, Exchange } from "../api/generated";
import { useFlow } from "../flow/store";
import { startRun, useRunOptions } from "../run/actions";
import { useRun } from "../run/store";
import { usePanels } from "../shell/panels";
import { complain } from "../ui/Toast";

const PAGE = 20;

interface Session {
  session: string;
  /** It was begun here, so it stays on show though the server does not list it yet. */
  fresh: boolean;
  chats: Chat[];
  /** Null until the server has answered. */
  exchanges: Exchange[] | null;
  last: number;
}

const newName = () => `chat-${crypto.randomUUID().slice(0, 8)}`;
const UNREAD = { fresh: false, exchanges: null, last: PAGE };

export const useSession = create<Session>()(
  persist((): Session => ({ session: newName(), chats: [], ...UNREAD }), {
    name: "plait.session",
    storage: createJSONStorage(() => sessionStorage),
    partialize: ({ session }) => ({ session }),
  }),
);

/** Whether the run on the canvas is also on show in the drawer's chat. */
export function useRunIsInChat(): boolean {
  const id = useRun(({ run }) => run.id);
  const open = usePanels(({ drawer }) => drawer === "Chat");
  return useSession(({ exchanges }) => open && !!exchanges?.some(({ run }) => run === id));
}

let latestRead = 0;

function change(changes: Partial<Session>) {
  latestRead++;
  useSession.setState(changes);
}

// The name stays, so that a flow which was only renamed comes back on the same session.
useFlow.subscribe((now, before) => now.path !== before.path && change({ chats: [], ...UNREAD }));

export function readSession() {
  const [flow, mine] = [useFlow.getState().path ?? "", ++latestRead];
  const { session: wanted, fresh, last } = useSession.getState();
  patiently(async () => {
    if (mine !== latestRead) return;
    const chats = await call("listChats", { flow });
    const known = fresh || chats.some(({ session }) => session === wanted);
    const session = known ? wanted : (chats[0]?.session ?? wanted);
    const exchanges = await call("readChat", { flow, session, last });
    if (mine === latestRead) useSession.setState({ chats, session, exchanges });
  }).catch(complain);
}

export function openSession(session: string) {
  if (session === useSession.getState().session) return;
  change({ session, ...UNREAD });
  readSession();
}

export const newSession = () =>
  change({ session: newName(), ...UNREAD, fresh: true, exchanges: [] });

export function readEarlier() {
  change({ last: useSession.getState().last + PAGE });
  readSession();
}

export async function deleteSession(session: string) {
  await call("deleteChat", { flow: useFlow.getState().path ?? "", session });
  if (session === useSession.getState().session) newSession();
  readSession();
}

export async function send(message: string): Promise<boolean> {
  const { session } = useSession.getState();
  const files = useRunOptions.getState().files.map(({ name }) => name);
  if (!(await startRun(message, session))) return false;
  useRunOptions.setState({ files: [] });
  const [run, { exchanges, last, ...now }] = [useRun.getState().run.id, useSession.getState()];
  if (run && exchanges && now.session === session && exchanges.at(-1)?.run !== run) {
    const sent = { run, message, files, status: "running", text: "", tools: [] };
    change({ exchanges: [...exchanges, { ...sent, reason: null, error: null }], last: last + 1 });
  }
  readSession();
  return true;
}

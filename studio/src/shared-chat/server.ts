/** The few calls that a visitor may make. The server's /openapi.json describes them. */

export interface Flow {
  flow: string;
  title: string;
  description: string;
}

export interface Outcome {
  run: string;
  status: "running" | "done" | "limit" | "failed" | "waiting" | "stopped";
  text: string;
}

type Event =
  | { type: "run_start" | "reset" }
  | { type: "delta"; text: string }
  | { type: "run_end"; result: Outcome };

/** The server understood, and said no. Asking again will not help. */
export class Refusal extends Error {}

export const link = location.hash.slice(1);

export async function ask(visitor: string, path: string, body?: object, headers = {}) {
  const response = await fetch(`/api/${path}`, {
    method: body ? "POST" : "GET",
    headers: { Authorization: `Bearer ${encodeURIComponent(link)}.${visitor}`, ...headers },
    body: body && JSON.stringify(body),
  }).catch(() => Promise.reject(new Error("The server is out of reach. Try again in a moment.")));
  if (response.ok) return response;
  const { message } = await response
    .json()
    .catch(() => ({ message: `The server answered ${response.status}.` }));
  if (response.status === 401) {
    throw new Refusal("This link is incomplete or was revoked. Ask whoever shared it for another.");
  }
  throw new (response.status < 500 && response.status !== 429 ? Refusal : Error)(message);
}

/** The run's events after the one with this id, each with its own. */
export async function* events(visitor: string, run: string, after: string) {
  const { body } = await ask(visitor, `runs/${run}/events`, undefined, { "Last-Event-ID": after });
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let pending = "";
  for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
    const frames = (pending + chunk.value).split("\n\n");
    pending = frames.pop() ?? "";
    for (const frame of frames) {
      const [, id, data] = /^id: (\S+)\ndata: (.*)$/s.exec(frame) ?? [];
      if (id && data) yield { id, event: JSON.parse(data) as Event };
    }
  }
}

export async function encoded(file: File) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const data = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return { name: file.name, media_type: file.type || "text/plain", data };
}

/** Calls to the studio's server. */

import { type Api, type Failure, type Problem, routes } from "./generated";

export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly problems: Problem[],
  ) {
    super(message);
  }
}

class Unreachable extends Error {
  constructor() {
    super("The studio's server is out of reach.");
  }
}

const RETRY_MS = 500;
export const pause = () => new Promise((resolve) => setTimeout(resolve, RETRY_MS));

/** Keep trying for as long as the server is away. */
export async function patiently<Answer>(ask: () => Promise<Answer>): Promise<Answer> {
  for (;;) {
    try {
      return await ask();
    } catch (error) {
      const restarted = error instanceof Refusal && error.status === 401;
      if (!restarted && !(error instanceof Unreachable)) throw error;
      await pause();
    }
  }
}

/** The token leaves the address bar. Tabs share it, so all of them outlive a restart. */
export async function takeToken() {
  const address = new URLSearchParams(location.hash.slice(1));
  const [given, code] = [address.get("token"), address.get("code")];
  if (!given && !code) return;
  address.delete("token");
  address.delete("code");
  history.replaceState(null, "", `#${address}`);
  const token = code ? await trade(code).catch(() => undefined) : given;
  if (token) localStorage.setItem("plait.token", token);
}

/** A code that is spent or too old buys nothing, and the page then asks for the printed address. */
async function trade(code: string): Promise<string | undefined> {
  const headers = { Authorization: `Bearer ${code}` };
  return (await (await fetch("/api/token", { method: "POST", headers })).json()).token;
}

async function send(name: keyof Api, params: object, signal?: AbortSignal): Promise<Response> {
  const { method, path } = routes[name];
  const given = new Map(Object.entries(params).filter(([, value]) => value !== undefined));
  let address = path.replace(/{(\w+)}/g, (_, key: string) => {
    const value = given.get(key);
    given.delete(key);
    return encodeURIComponent(value);
  });
  if (method === "GET") address += `?${new URLSearchParams([...given])}`;
  const response = await fetch(address, {
    method,
    signal,
    headers: {
      Authorization: `Bearer ${localStorage.getItem("plait.token")}`,
      "Content-Type": "application/json",
    },
    body: method === "GET" ? undefined : JSON.stringify(Object.fromEntries(given)),
  }).catch(() => Promise.reject(new Unreachable()));
  if (response.ok) return response;
  const failure: Failure = await response
    .json()
    .catch(() => ({ message: `The server answered ${response.status}.`, problems: [] }));
  throw new Refusal(response.status, failure.message, failure.problems);
}

export async function call<Name extends keyof Api>(
  name: Name,
  params: Api[Name]["params"],
): Promise<Api[Name]["response"]> {
  return (await send(name, params)).json();
}

export async function* listen(params: Api["live"]["params"], signal: AbortSignal) {
  const { body } = await send("live", params, signal);
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let partial = "";
  for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
    const lines = chunk.value.split("\n");
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? "";
    for (const line of lines) {
      if (line.startsWith("data:")) yield JSON.parse(line.slice(5)) as Api["live"]["response"];
    }
  }
}

import { Plug } from "lucide-react";
import { useState } from "react";
import { call } from "../api/client";
import { change, useQuery } from "../api/useQuery";
import { Empty } from "../ui/Empty";
import { Form, Labelled, TextField } from "../ui/Form";
import { dotted, plural } from "../ui/format";
import { Tabs } from "../ui/Tabs";
import { Line, Page } from "./parts";

const WAYS = ["Program", "Address"] as const;

const testing = (name: string) => async () => {
  const { tools, error } = await call("testMcpServer", { name });
  if (error) throw new Error(error);
  return `It offers ${plural(tools.length, "tool")}: ${tools.map((tool) => tool.name).join(", ")}`;
};

export function ServersPage() {
  const servers = useQuery("listMcpServers");
  const taken = servers?.map(({ name }) => name) ?? [];
  return (
    <Page
      title="MCP servers"
      about="An MCP node gives an agent the tools of one of these."
      add={{ label: "Add server", form: (close) => <ServerForm taken={taken} onClose={close} /> }}
    >
      {servers?.length === 0 && <Empty icon={Plug}>No server is set up.</Empty>}
      <ul>
        {servers?.map(({ name, transport, target, variables, disabled, problem }) => (
          <Line
            key={name}
            name={name}
            tags={disabled && <span className="chip">Disabled</span>}
            detail={dotted(transport, target, variables.join(", "))}
            problem={problem}
            test={testing(name)}
            remove={() => change("removeMcpServer", { name })}
          />
        ))}
      </ul>
    </Page>
  );
}

const lines = (text: string) => text.split("\n").flatMap((line) => line.trim() || []);

const pairs = (text: string) =>
  Object.fromEntries(
    lines(text).map((line) => [line.replace(/\s*[=:].*/, ""), line.replace(/^[^=:]*[=:]?\s*/, "")]),
  );

function ServerForm({ taken, onClose }: { taken: string[]; onClose: () => void }) {
  const [way, setWay] = useState<(typeof WAYS)[number]>("Program");

  async function save(text: (name: string) => string) {
    const name = text("name");
    if (taken.includes(name)) throw new Error(`There is a server named ${name}. Remove it first.`);
    const server =
      way === "Program"
        ? { command: text("command"), args: lines(text("args")), env: pairs(text("env")) }
        : { url: text("url"), headers: pairs(text("headers")) };
    await change("saveMcpServer", { name, server });
  }

  const list = (label: string, name: string, placeholder: string) => (
    <Labelled key={name} label={label}>
      <textarea className="input code" name={name} placeholder={placeholder} spellCheck={false} />
    </Labelled>
  );
  return (
    <Form action="Save" onSubmit={save} onClose={onClose}>
      <Tabs names={WAYS} value={way} onChange={setWay} />
      <div className="row">
        <TextField label="Name" name="name" placeholder="git" required autoFocus />
        {way === "Program" ? (
          <TextField key="command" label="Command" name="command" placeholder="uvx" required />
        ) : (
          <TextField key="url" label="URL" name="url" type="url" required />
        )}
      </div>
      {way === "Program"
        ? [
            list("Arguments, one a line", "args", "mcp-server-git"),
            list("Environment, one a line", "env", "NAME=value"),
          ]
        : list("Headers, one a line", "headers", "Authorization: Bearer …")}
    </Form>
  );
}

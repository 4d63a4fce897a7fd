import { ChevronsUpDown, Cpu } from "lucide-react";
import { call } from "../api/client";
import type { CustomModel, ModelEntry } from "../api/generated";
import { change, useQuery } from "../api/useQuery";
import { facts, ModelPicker } from "../models/ModelPicker";
import { Form, Labelled, TextField } from "../ui/Form";
import { dotted, explain, timing } from "../ui/format";
import { Popover } from "../ui/Popover";
import { complain } from "../ui/Toast";
import { Line, Page } from "./parts";

const APIS: Record<NonNullable<ModelEntry["api"]>, string> = {
  "openai-chat": "OpenAI chat completions",
  "openai-responses": "OpenAI responses",
  anthropic: "Anthropic",
  gemini: "Gemini",
};

export const testingModel = (name: string) => async () => {
  const { error, seconds, text } = await call("testModel", { name });
  if (error) throw new Error(error);
  return `It answered in ${timing(seconds)}: ${text}`;
};

export function ModelsPage() {
  const models = useQuery("listCustomModels");
  return (
    <Page
      title="Models"
      about="Flows only name a model. Its address and key stay here."
      add={{ label: "Add model", form: (close) => <ModelForm onClose={close} /> }}
    >
      <DefaultModel />
      <ul>
        {models?.map((model) => {
          const { name, entry, problems } = model;
          const known = {
            provider: "custom",
            price: entry?.price ?? null,
            context: entry?.context ?? null,
          };
          return (
            <Line
              key={name}
              name={name}
              tags={<span className="chip">Custom</span>}
              detail={dotted(entry?.model_id, entry?.base_url, facts(known))}
              problem={problems.map(explain).join(" ")}
              test={testingModel(name)}
              edit={{ label: "Edit", form: (close) => <ModelForm model={model} onClose={close} /> }}
              remove={() => change("removeModel", { name })}
            />
          );
        })}
        <Line
          name="local"
          detail="A small model that runs on this machine, with no key. Its first use downloads it."
          test={testingModel("local")}
        />
      </ul>
    </Page>
  );
}

function DefaultModel() {
  const current = useQuery("listModels")?.models.find((model) => model.is_default)?.name;
  const trigger = (
    <button className="input">
      <Cpu />
      <span className="grow clip">{current}</span>
      <ChevronsUpDown />
    </button>
  );
  return (
    <Labelled label="Default model">
      <Popover trigger={trigger}>
        {(close) => (
          <ModelPicker
            chosen={current}
            onPick={(name) => name && change("setDefaultModel", { name }).then(close, complain)}
          />
        )}
      </Popover>
    </Labelled>
  );
}

function ModelForm({ model, onClose }: { model?: CustomModel; onClose: () => void }) {
  const entry = model?.entry;

  async function save(text: (name: string) => string) {
    const name = text("name");
    const number = (field: string) => (text(field) ? Number(text(field)) : undefined);
    const secret = /^(env:|credential:|$)/.test(text("key")) ? null : text("key");
    const [input, output] = [number("input"), number("output")];
    const fields = {
      ...entry,
      api: text("api"),
      base_url: text("base_url"),
      model_id: text("model_id"),
      api_key: secret ? `credential:model-${name}` : text("key") || entry?.api_key,
      context: number("context"),
      price: (input ?? output) === undefined ? undefined : { ...entry?.price, input, output },
    };
    await change("saveModel", { name, entry: fields, replace: !!model });
    if (secret) await change("saveCredential", { name: `model-${name}`, secret });
  }

  const amount = { type: "number", min: 0, step: "any", placeholder: "Optional" };
  return (
    <Form action="Save" onSubmit={save} onClose={onClose}>
      <div className="row">
        <TextField
          label="Name"
          name="name"
          placeholder="fast"
          defaultValue={model?.name}
          readOnly={!!model}
          required
          autoFocus
        />
        <Labelled label="API">
          <select className="input" name="api" defaultValue={entry?.api}>
            {Object.entries(APIS).map(([api, label]) => (
              <option key={api} value={api}>
                {label}
              </option>
            ))}
          </select>
        </Labelled>
      </div>
      <div className="row">
        <TextField
          label="Base URL"
          name="base_url"
          placeholder="http://127.0.0.1:8080/v1"
          defaultValue={entry?.base_url}
          required
        />
        <TextField
          label="Model id"
          name="model_id"
          placeholder="qwen3"
          defaultValue={entry?.model_id}
          required
        />
      </div>
      <TextField
        label="API key"
        name="key"
        type="password"
        placeholder={entry?.api_key ?? "A key, env:VARIABLE, or nothing"}
      />
      <div className="row">
        <TextField
          label="$ per 1M tokens in"
          name="input"
          defaultValue={entry?.price?.input}
          {...amount}
        />
        <TextField
          label="$ per 1M tokens out"
          name="output"
          defaultValue={entry?.price?.output}
          {...amount}
        />
        <TextField
          label="Context, in tokens"
          name="context"
          defaultValue={entry?.context ?? ""}
          {...amount}
        />
      </div>
    </Form>
  );
}

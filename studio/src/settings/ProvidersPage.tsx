import { call } from "../api/client";
import type { ProviderRow } from "../api/generated";
import { change, useQuery } from "../api/useQuery";
import { Form, TextField } from "../ui/Form";
import { plural } from "../ui/format";
import { Line, Page } from "./parts";

export const testingProvider = (provider: string) => async () => {
  const { models, notices } = await call("listModels", { provider, refresh: true });
  if (notices.length) throw new Error(notices.join(" "));
  return `It offers ${plural(models.length, "model")}.`;
};

export function ProvidersPage() {
  const providers = useQuery("listProviders");
  return (
    <Page title="Providers" about="Connect one, and its models appear in the picker.">
      <ul>
        {providers?.map((provider) => (
          <Provider key={provider.name} {...provider} />
        ))}
      </ul>
    </Page>
  );
}

function Provider({ name, label, is_connected, key_variable, key_source }: ProviderRow) {
  const form = (close: () => void) => (
    <Form
      action="Save"
      onClose={close}
      onSubmit={(text) => change("saveCredential", { name, secret: text("secret") })}
    >
      <TextField label={`${label} API key`} name="secret" type="password" required autoFocus />
    </Form>
  );
  const wanting = key_variable ? `Paste a key, or set ${key_variable}.` : "Needs no key.";
  return (
    <Line
      name={label}
      detail={key_source ?? wanting}
      tags={
        key_source && (
          <span className="chip" data-status="done">
            Connected
          </span>
        )
      }
      test={is_connected || !key_variable ? testingProvider(name) : undefined}
      edit={key_variable ? { label: key_source ? "Change key" : "Connect", form } : undefined}
      remove={
        key_source === `credential:${name}` ? () => change("removeCredential", { name }) : undefined
      }
    />
  );
}

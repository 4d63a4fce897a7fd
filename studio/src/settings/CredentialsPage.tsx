import { KeyRound } from "lucide-react";
import type { Credential } from "../api/generated";
import { change, useQuery } from "../api/useQuery";
import { Empty } from "../ui/Empty";
import { Form, TextField } from "../ui/Form";
import { dotted } from "../ui/format";
import { testingModel } from "./ModelsPage";
import { Line, Page } from "./parts";
import { testingProvider } from "./ProvidersPage";

export function CredentialsPage() {
  const credentials = useQuery("listCredentials");
  const providers = useQuery("listProviders");
  const models = useQuery("listCustomModels");

  /** A secret can be tested through whatever is known to use it. */
  function testing(name: string) {
    const source = `credential:${name}`;
    const provider = providers?.find(({ key_source }) => key_source === source);
    const model = models?.find(({ entry }) => entry?.api_key === source);
    return provider ? testingProvider(provider.name) : model && testingModel(model.name);
  }

  return (
    <Page
      title="Credentials"
      about="Keys and database addresses. Once saved, a secret is never shown again."
      add={{ label: "Add credential", form: (close) => <CredentialForm onClose={close} /> }}
    >
      {credentials?.length === 0 && <Empty icon={KeyRound}>No credential is saved.</Empty>}
      <ul>
        {credentials?.map((each) => (
          <Line
            key={each.name}
            name={each.name}
            detail={dotted(
              each.in_keyring ? "In the system’s keyring" : "In a private file",
              each.host && `sent to ${each.host} as ${each.header}`,
            )}
            test={testing(each.name)}
            edit={{
              label: "Replace",
              form: (close) => <CredentialForm old={each} onClose={close} />,
            }}
            remove={() => change("removeCredential", { name: each.name })}
          />
        ))}
      </ul>
    </Page>
  );
}

function CredentialForm({ old, onClose }: { old?: Credential; onClose: () => void }) {
  const save = (text: (name: string) => string) =>
    change("saveCredential", {
      name: text("name"),
      secret: text("secret"),
      host: text("host"),
      header: text("header"),
    });
  return (
    <Form action="Save" onSubmit={save} onClose={onClose}>
      <div className="row">
        <TextField
          label="Name"
          name="name"
          defaultValue={old?.name}
          readOnly={!!old}
          required
          autoFocus
        />
        <TextField label="Secret" name="secret" type="password" required />
      </div>
      <div className="row">
        <TextField
          label="Host, for the HTTP tool"
          name="host"
          placeholder="Optional"
          defaultValue={old?.host ?? ""}
        />
        <TextField
          label="Header"
          name="header"
          placeholder="Authorization"
          defaultValue={old?.header ?? ""}
        />
      </div>
    </Form>
  );
}

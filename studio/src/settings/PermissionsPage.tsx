import { ShieldCheck } from "lucide-react";
import { call } from "../api/client";
import { change, useQuery } from "../api/useQuery";
import { Empty } from "../ui/Empty";
import { dotted, when } from "../ui/format";
import { Line, Page } from "./parts";

async function testing(id: string) {
  await call("testGrant", { id });
  return "It holds for the flow as it is now, so the tool will not ask.";
}

export function PermissionsPage() {
  const grants = useQuery("listGrants");
  return (
    <Page
      title="Permissions"
      about="What you answered with Always. Remove one, and the tool asks again."
    >
      {grants?.length === 0 && <Empty icon={ShieldCheck}>No tool has a lasting permission.</Empty>}
      <ul>
        {grants?.map(({ id, flow, granted, lapsed, permit: { tool, effects, only } }) => (
          <Line
            key={id}
            name={`${tool} in ${flow}`}
            tags={
              lapsed && (
                <span className="chip" title="The flow was changed outside the studio.">
                  Lapsed
                </span>
              )
            }
            detail={dotted(
              ...effects,
              only && `only the ${only.kind} ${only.value}`,
              when(granted),
            )}
            test={() => testing(id)}
            remove={() => change("revokeGrant", { id })}
          />
        ))}
      </ul>
    </Page>
  );
}

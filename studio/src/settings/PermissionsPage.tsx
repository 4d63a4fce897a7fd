import { ShieldCheck } from "lucide-react";
import { change, useQuery } from "../api/useQuery";
import { Empty } from "../ui/Empty";
import { dotted, when } from "../ui/format";
import { Line, Page } from "./parts";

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
            remove={() => change("revokeGrant", { id })}
          />
        ))}
      </ul>
    </Page>
  );
}

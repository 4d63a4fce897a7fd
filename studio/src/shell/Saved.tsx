import { Check, CircleAlert, CloudOff, LoaderCircle, Trash2 } from "lucide-react";
import { useConnection } from "../api/live";
import { discardDraft, useDrafts } from "../flow/drafts";
import { useFlow } from "../flow/store";
import { CopyButton, IconButton } from "../ui/Button";
import { Notice } from "../ui/Notice";
import { Popover } from "../ui/Popover";

const ICONS = { Saved: Check, Saving: LoaderCircle, "Not saved": CircleAlert, Offline: CloudOff };

export function Saved() {
  const online = useConnection() === "open";
  const sending = useFlow(({ saving }) => saving > 0);
  const typing = useDrafts((drafts) => Object.values(drafts).some(Boolean));
  const stuck = useDrafts((drafts) => Object.values(drafts).some((draft) => draft?.objection));
  const state = !online ? "Offline" : stuck ? "Not saved" : sending || typing ? "Saving" : "Saved";
  const Icon = ICONS[state];
  const label = (
    <span className="row faint saved" data-status={stuck || !online ? "warning" : undefined}>
      <Icon className={state === "Saving" ? "spin" : undefined} />
      <span className={state === "Not saved" ? undefined : "spare-words"}>{state}</span>
    </span>
  );
  return stuck ? <Popover trigger={<button>{label}</button>}>{() => <Stuck />}</Popover> : label;
}

/** Text that could not be saved is still here, even if its node is not. */
function Stuck() {
  return (
    <div className="stack problems">
      {Object.entries(useDrafts()).map(
        ([key, draft]) =>
          draft?.objection && (
            <Notice key={key} status="warning" remedy={draft.objection}>
              <div className="row">
                <strong>{draft.gesture.id}</strong>
                <code className="grow clip">{draft.text}</code>
                <CopyButton text={() => draft.text} />
                <IconButton small label="Discard" icon={Trash2} onClick={() => discardDraft(key)} />
              </div>
            </Notice>
          ),
      )}
    </div>
  );
}

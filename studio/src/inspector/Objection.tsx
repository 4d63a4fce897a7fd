import type { DraftHandle } from "../flow/drafts";
import { Button } from "../ui/Button";
import { Notice } from "../ui/Notice";

/** Why typed text is not in the file, and the ways out. */
export function Objection({ draft: { objection, insist, discard } }: { draft: DraftHandle }) {
  if (!objection) return null;
  return (
    <Notice status="warning">
      <p>{insist ? "This was changed elsewhere while you typed." : objection}</p>
      <div className="row ways-out">
        {insist && <Button onClick={insist}>Keep mine</Button>}
        <Button onClick={discard}>{insist ? "Take theirs" : "Revert"}</Button>
      </div>
    </Notice>
  );
}

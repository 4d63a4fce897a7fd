/** How large cards are. Only those that have been drawn in full are known for sure. */

import type { Item } from "../flow/items";
import { CARD, type Size } from "./geometry";

export const measured = new Map<string, Size>();

/** From this many nodes on, only those in view are drawn. */
export const CROWD = 100;

const HEIGHTS = { bare: 85, model: 32, badges: 26, ports: 11, port: 22, error: 76 };

function guessedHeight({ takes_tools, badges, default_port, outputs, errors }: Item): number {
  const badgeRows = Math.ceil((badges.length + 1) / 2);
  return (
    HEIGHTS.bare +
    (takes_tools ? HEIGHTS.model + badgeRows * HEIGHTS.badges : 0) +
    (default_port ? 0 : HEIGHTS.ports + outputs.length * HEIGHTS.port) +
    (errors.length ? HEIGHTS.error : 0)
  );
}

export const sizeOfCard = (item: Item): Size =>
  measured.get(item.id) ?? { ...CARD, height: guessedHeight(item) };

/** In a crowd, cards are measured as they come into view, which must not shift the others. */
export const roomForCard = (item: Item): Size => ({
  ...CARD,
  height: Math.max(guessedHeight(item), measured.get(item.id)?.height ?? 0),
});

import type { Clock } from '../../client/index.js';

/** Long enough for the passes that one change of the nodes sets off to find each other. */
const GATHER_MS = 100;
/** Each adds up to 250 bytes to a URL, which must stay well within what web servers accept. */
const MOST = 20;

/** Does the work once for the items that arrive together. It begins after the last of them, so what it reads is fresh. */
export function gathering<Item, Result>(
  clock: Clock,
  work: (items: readonly Item[]) => Promise<Result>,
): (item: Item) => Promise<Result> {
  let open: { readonly items: Item[]; readonly result: Promise<Result> } | undefined;
  return (item) => {
    if (!open || open.items.length === MOST) {
      const items: Item[] = [];
      const result = clock.sleep(GATHER_MS).then(() => {
        if (open?.items === items) open = undefined;
        return work(items);
      });
      open = { items, result };
    }
    open.items.push(item);
    return open.result;
  };
}

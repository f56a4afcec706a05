import { valueAt, type ImportedSettings, type RunningNetwork } from '@netloom/core/plugin';

/** Its settings are on the nodes. All that the API shows is that a cloud routes each node's range. */
export function importSettings({ nodes }: RunningNetwork): ImportedSettings | undefined {
  const isRouted = (node: unknown): boolean =>
    [valueAt(node, 'status', 'conditions')]
      .flat()
      .some((condition) => valueAt(condition, 'reason') === 'RouteCreated');
  return nodes.some(isRouted) ? { options: {} } : undefined;
}

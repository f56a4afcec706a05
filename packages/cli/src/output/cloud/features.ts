import type { CloudFeature } from '@netloom/core';
import { heading, table, styled, type Line, type Style } from '../text.js';

const STYLES: Record<CloudFeature['state'], Style> = {
  ok: 'green',
  missing: 'yellow',
  failed: 'red',
};

export function formatFeatures(features: readonly CloudFeature[]): Line[] {
  return table([
    heading('KIND', 'NAME', 'STATE', 'DETAIL'),
    ...features.map(({ kind, name, state, detail }) => [
      kind,
      name,
      styled(STYLES[state], state),
      detail,
    ]),
  ]);
}

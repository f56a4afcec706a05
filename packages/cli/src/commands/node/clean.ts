import { NetloomError, suggest, type Leftovers, type Registry } from '@netloom/core';
import { openNode } from '@netloom/host';
import { count, paragraphs, styled, type Line } from '../../output/text.js';
import { loadRegistry } from '../../plugins/registry.js';
import type { Invocation } from '../command.js';
import { obtainApproval } from '../confirm.js';

interface Flags {
  readonly provider: string;
  readonly root?: string;
  readonly yes?: boolean;
}

export async function nodeClean(invocation: Invocation<Flags>): Promise<number> {
  const { flags, io, output } = invocation;
  const { provider, root } = flags;
  const declared = leftoversOf(await loadRegistry(flags, output), provider);
  const node = openNode({ root });
  const planned = await node.planCleaning(declared, io.signal);
  const { leftovers, warnings } = planned;
  const summary =
    leftovers.length > 0
      ? `Plan: ${count(leftovers.length, 'leftover')} of ${provider} to delete.`
      : 'Nothing to do.';
  const plan = (): Line[] =>
    paragraphs([
      leftovers.map(({ kind, subject }) => [styled('red', '- delete '), `${kind} ${subject}`]),
      declared.remains ? [[styled('cyan', 'Note: '), declared.remains]] : [],
      [[styled('bold', summary)]],
    ]);
  output.diagnose(warnings);
  output.show({ provider, changed: leftovers.length > 0, leftovers }, plan);
  if (leftovers.length === 0) return 0;
  if (!flags.yes) await obtainApproval(invocation, plan);
  const changes = (await node.clean(declared, io.signal, planned)).leftovers.length;
  output.show({ applied: { changes } }, () => [
    [styled('green', `Deleted ${count(changes, 'leftover')}.`)],
  ]);
  return 0;
}

function leftoversOf(registry: Registry, provider: string): Leftovers {
  const plugin = registry.cni(provider);
  if (plugin?.leftovers) return plugin.leftovers;
  const names = registry.cnis.filter(({ leftovers }) => leftovers).map(({ name }) => name);
  const meant = plugin ? undefined : suggest(provider, names);
  const message = plugin
    ? `The plugin ${provider} does not say what it leaves on a node.`
    : `No loaded plugin provides "${provider}" networking.`;
  throw new NetloomError('unknown-provider', message, {
    hint: meant ? `Did you mean ${meant}?` : `These can be cleaned: ${names.join(', ')}.`,
  });
}

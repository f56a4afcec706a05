// Port security drops a packet whose source is neither an address of the port nor an allowed address pair.
import type { PreflightResult } from '@netloom/core/cloud';
import { ownRanges } from '../../routes/index.js';
import type { Facts, Family, Link, Outcome } from '../model.js';
import { coverOf, spansOf } from '../spans.js';
import { bareTrafficOf, getsPairs, isSecured, linksOf, podRangesOf } from '../traffic.js';
import { rangeAround, remediesFor, type BareTraffic } from '../traffic.js';
import { count, distinct, either, some } from '../words.js';

/** Neutron's default `max_allowed_address_pair`. No API shows the real value. */
const MAX_PAIRS = 10;

const SUFFIXES = { subnet: '', outside: ' for outside hosts', reply: ' for replies' };

interface Lack {
  readonly link: Link;
  readonly ranges: readonly string[];
}

export function checkSources(facts: Facts): PreflightResult[] {
  const all = bareTrafficOf(facts);
  if (all.length === 0) {
    const detail = "The networking provider declares no packets with a source other than a node's.";
    return [{ kind: 'sources', name: 'address pairs', state: 'skipped', detail }];
  }
  return all.map((traffic) => ({
    kind: 'sources',
    name: `IPv${traffic.family} address pairs${traffic.scope ? SUFFIXES[traffic.scope] : ''}`,
    ...judge(facts, traffic),
  }));
}

function judge(facts: Facts, traffic: BareTraffic & { family: Family }): Outcome {
  const all = linksOf(facts, traffic.family);
  const senders = all.filter(
    (link) =>
      traffic.scope !== 'subnet' ||
      all.some((other) => other !== link && other.subnetId === link.subnetId),
  );
  if (senders.length === 0) return { state: 'skipped', detail: 'No node sends such traffic.' };
  const secured = senders.filter(isSecured);
  if (secured.length === 0) return { state: 'ok', detail: 'Port security is off.' };

  const ofNodes = distinct(all.map((link) => rangeAround(facts, link)));
  const sourcesOf = (link: Link): string[] =>
    traffic.scope === 'reply' ? ofNodes : podRangesOf(facts, link, traffic);
  if (secured.some((link) => sourcesOf(link).length === 0)) {
    return { state: 'unchecked', detail: 'Neither the file nor the Nodes have a pod range yet.' };
  }
  const lacks = secured.flatMap((link): Lack[] => {
    const allows = coverOf(spansOf(ownRanges(link.port)));
    const ranges = sourcesOf(link).filter((range) => !spansOf([range]).every(allows));
    return ranges.length > 0 ? [{ link, ranges }] : [];
  });
  if (lacks.length > 0) return judgeLacks(facts, traffic, lacks);
  return { state: 'ok', detail: `Allowed on ${count(secured.length, 'port')}.` };
}

function judgeLacks(facts: Facts, traffic: BareTraffic, lacks: readonly Lack[]): Outcome {
  const drops = (of: readonly Lack[]): Pick<Outcome, 'detail' | 'nodes'> => {
    const nodes = of.map(({ link }) => link.node);
    return { nodes, detail: `On ${some(nodes)}, port security drops ${traffic.what}.` };
  };
  const otherwise = traffic.remedy ?? 'Choose a networking provider that has a tunnel.';
  const full = lacks.filter(isFull);
  if (full.length > 0) {
    const remedy = `Those ports take no more address pairs: Neutron allows ${MAX_PAIRS}, unless the cloud has changed that. Remove one. ${otherwise}`;
    return { state: 'failed', ...drops(full), remedy };
  }
  if (getsPairs(facts, traffic)) {
    const adds = `will add the pod range to ${count(lacks.length, 'port')}.`;
    return facts.routedBy === 'add-on'
      ? { state: 'ok', detail: `The cloud controller ${adds}` }
      : {
          state: 'warning',
          detail: `A cloud controller, which the file does not install, ${adds}`,
        };
  }
  const commands = lacks.map(({ link, ranges }) => [
    ...['openstack', 'port', 'set'],
    ...ranges.flatMap((range) => ['--allowed-address', `ip-address=${range}`]),
    link.port.id,
  ]);
  const remedy = either([
    ...remediesFor(traffic),
    'Allow the addresses on each port, and on those of later nodes.',
  ]);
  return { state: 'failed', ...drops(lacks), remedy, commands };
}

/** A port that has more than the default shows that the limit was raised. */
function isFull({ link: { port }, ranges }: Lack): boolean {
  const used = port.allowed_address_pairs?.length;
  return used === undefined || (used <= MAX_PAIRS && used + ranges.length > MAX_PAIRS);
}

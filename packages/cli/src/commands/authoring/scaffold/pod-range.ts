import { cidrContains, isRecord, type Diagnostic, type KubeObject } from '@netloom/core';
import { describe, isCrd } from './vendor/kinds.js';
import { Expression, template } from './literal.js';

/** A manifest's pod range, and the first place that holds it. */
export interface PodRange {
  readonly cidr: string;
  readonly object: KubeObject;
  /** As `valueAt` takes it. It ends at a list whose items have no names. */
  readonly path: readonly string[];
  /** The word before the range, if the value there holds more than the range. */
  readonly label: string | undefined;
}

const ADDRESS = /(?<![\w.])(\d{1,3}(?:\.\d{1,3}){3})(\/\d{1,2})?(?!\w|\.\d)/g;
const PRIVATE = /^(10|100|172|192\.168)\./;
const POD_RANGE_NAME =
  /^network$|(pod|cluster|pool)[-_]?(ipv4)?[-_]?(cidr|range|subnet|network)s?$|^ipalloc.range$/i;
/** What kubeadm's guides and most manifests use. */
const CUSTOMARY = '10.244.0.0/16';

interface Mention extends PodRange {
  readonly isRange: boolean;
}

/**
 * Undefined unless exactly one range is named as the pods', and no other address lies in it. Such
 * an address, a gateway say, would have to move with the range.
 */
export function findPodRange(objects: readonly KubeObject[], known?: string): PodRange | undefined {
  const mentions = objects.flatMap(mentionsIn);
  const named = mentions.filter(
    (one) =>
      one.isRange &&
      PRIVATE.test(one.cidr) &&
      (one.cidr === CUSTOMARY || POD_RANGE_NAME.test(nameOf(one))),
  );
  const [first] = named;
  const isClear =
    first &&
    named.every(({ cidr }) => cidr === first.cidr) &&
    mentions.every(({ cidr }) => cidr === first.cidr || !cidrContains(first.cidr, cidr));
  return isClear ? first : mentions.find(({ cidr }) => cidr === known);
}

/** Whether the setting's name is a plural, as `POD_CIDRS` is. */
export function takesList(range: PodRange): boolean {
  return /(cidr|range|subnet|network)s$/i.test(nameOf(range));
}

function nameOf({ label, path }: PodRange): string {
  return label ?? path.findLast((step) => step !== 'value') ?? '';
}

function mentionsIn(object: KubeObject): Mention[] {
  function* walk(value: unknown, path: readonly string[], isSealed: boolean): Iterable<Mention> {
    if (typeof value === 'string') {
      for (const { 0: text, 1: address, 2: prefix, index } of value.matchAll(ADDRESS)) {
        const before = value.slice(Math.max(0, index - 80), index);
        const label = text === value ? undefined : /(\w[\w-]*)\W+$/.exec(before)?.[1];
        yield { cidr: address + (prefix ?? '/32'), object, path, label, isRange: Boolean(prefix) };
      }
    } else if (Array.isArray(value) || isRecord(value)) {
      for (const [key, item] of Object.entries(value)) {
        const step: unknown = Array.isArray(value) ? isRecord(item) && item.name : key;
        const goesOn = !isSealed && typeof step === 'string';
        yield* walk(item, goesOn ? [...path, step] : path, !goesOn);
      }
    }
  }
  return isCrd(object) ? [] : [...walk(object, [], false)];
}

/** The value, with what `change` makes of the text around the range in each string that holds it. */
function replacing(value: unknown, cidr: string, change: (parts: string[]) => unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => replacing(item, cidr, change));
  if (isRecord(value) && !(value instanceof Expression)) {
    const entries = Object.entries(value);
    return Object.fromEntries(entries.map(([key, item]) => [key, replacing(item, cidr, change)]));
  }
  if (typeof value !== 'string') return value;
  const parts = value.split(new RegExp(`(?<![\\w.])${cidr.replaceAll('.', '\\.')}(?!\\w)`));
  return parts.length > 1 ? change(parts) : value;
}

/** The value, with the cluster's pod range in place of the manifest's. */
export function followingCluster(value: unknown, range: PodRange | undefined): unknown {
  if (!range) return value;
  const code = "cluster.podCIDRs.join(',')";
  return replacing(value, range.cidr, (parts) => {
    const pieces = parts.map((part) => template(part).slice(1, -1));
    const source = parts.join() === ',' ? code : `\`${pieces.join(`\${${code}}`)}\``;
    return new Expression(source, parts.join(range.cidr), ['cluster']);
  });
}

/** The object as the plugin builds it for a cluster with this pod range. */
export function withPodRange(object: KubeObject, cidr: string, other: string): KubeObject {
  return isCrd(object)
    ? object
    : (replacing(object, cidr, (parts) => parts.join(other)) as KubeObject);
}

/** What became of each address range, for the author to check. */
export function rangeWarnings(objects: readonly KubeObject[], podRange?: string): Diagnostic[] {
  return objects.flatMap((object) => {
    const ranges = mentionsIn(object).filter(({ cidr, isRange }) => isRange && PRIVATE.test(cidr));
    return [...new Set(ranges.map(({ cidr }) => cidr))].map((cidr) => ({
      severity: 'warning' as const,
      code: 'fixed-range',
      message: `${describe(object)} holds the fixed address range ${cidr}.`,
      hint:
        cidr === podRange
          ? "It looks like the pod range, so the plugin uses the cluster file's pod range instead. Check that this is right."
          : 'It was kept. If it is a range of the cluster, use cluster.podCIDRs or cluster.serviceCIDRs there.',
    }));
  });
}

export const NO_POD_RANGE: Diagnostic = {
  severity: 'warning',
  code: 'pod-range-unused',
  message:
    "The plugin does not use the cluster file's pod range yet, so its conformance test fails.",
  hint: "Use cluster.podCIDRs in src/objects. Or say in src/traits.ts that pods take their addresses from their Node's range, or from the nodes' network.",
};

// Names and marks that outlive this program: see docs/stored-state.md. The names are upstream's.
import { NetloomError, type BalancedService } from '@netloom/core/cloud';

const FORMAT = 1;
const LONGEST = 255;
const NAME_PREFIX = 'kube_service_';
const ADDRESS_MARK =
  /^Floating IP for Kubernetes external service ([^/ ]+)\/(\S+) (?:from cluster (.*) |.*)\[netloom\.dev\/v1:([^\]]+)\]$/s;

export type ServiceIdentity = Pick<BalancedService, 'cluster' | 'uid' | 'namespace' | 'name'>;

export const cut = (name: string, length = LONGEST): string =>
  Buffer.from(name)
    .subarray(0, length)
    .toString()
    .replace(/\uFFFD$/, '');

/** Whether `cut` may have shortened it. A character has up to four bytes, and goes whole. */
export const isCut = (text: string): boolean => Buffer.byteLength(text) > LONGEST - 4;

/** The external provider's name for the load balancer, and its tag for each Service that uses it. */
export function externalName({ cluster, namespace, name }: ServiceIdentity): string {
  return cut(`${NAME_PREFIX}${cluster.name}_${namespace}_${name}`);
}

export const isExternalName = (text: string): boolean => text.startsWith(NAME_PREFIX);

/** Namespaces and Services have no `_` in their names, but a cluster may. */
export function parseExternalName(text: string): { cluster: string; path: string } | undefined {
  const [, cluster, namespace, name] = /^kube_service_(.*)_([^_]+)_([^_]+)$/s.exec(text) ?? [];
  return cluster === undefined ? undefined : { cluster, path: `${namespace}/${name}` };
}

export const inTreeName = ({ uid }: ServiceIdentity): string =>
  `a${uid.replaceAll('-', '')}`.slice(0, 32);

export const isInTreeName = (text: string): boolean => /^a[0-9a-f]{31}$/.test(text);

export const pathOf = ({ namespace, name }: Pick<ServiceIdentity, 'namespace' | 'name'>): string =>
  `${namespace}/${name}`;

export function descriptionOf(service: ServiceIdentity): string {
  return cut(`Kubernetes external service ${pathOf(service)} from cluster ${service.cluster.name}`);
}

/** Whether some provider wrote this description, for any Service. */
export const isProviderDescription = (text: string): boolean =>
  text.startsWith('Kubernetes external service ');

/** The Service that a description names. Unlike in a name, it comes first, so no cut reaches it. */
export const describedPath = (description: string): string | undefined =>
  /^Kubernetes external service (\S+\/\S+) from cluster /.exec(description)?.[1];

export function groupName({ uid, namespace, name }: ServiceIdentity): string {
  return `lb-sg-${uid}-${namespace}-${name}`;
}

export const vipPortName = ({ uid, namespace, name }: ServiceIdentity): string =>
  `lb-vip-${uid}-${namespace}-${name}`;

/** A load balancer's tag, and the description of a VIP's port, a security group or a rule. */
export function serviceMark(service: ServiceIdentity): string {
  return `netloom.dev/v${FORMAT}:${service.cluster.uid}:${service.uid}:${pathOf(service)}`;
}

export type Mark = Omit<ServiceIdentity, 'cluster'> & { readonly clusterUid: string };

export function parseServiceMark(text: string): Mark | undefined {
  const [clusterUid, uid, path = ''] = fieldsOf(text) ?? [];
  const [namespace, name] = path.split('/');
  return clusterUid && uid && namespace && name ? { clusterUid, uid, namespace, name } : undefined;
}

/** For a list of the whole project, in which another cluster's mark may be in a newer format. */
export const readServiceMark = (text: string): Mark | undefined =>
  text.startsWith(`netloom.dev/v${FORMAT}:`) ? parseServiceMark(text) : undefined;

/** A floating IP's description. Upstream knows its own by the first words. */
export function addressMark(
  service: ServiceIdentity,
  description = descriptionOf(service),
): string {
  const mark = ` [netloom.dev/v${FORMAT}:${service.cluster.uid}]`;
  return cut(upstreamAddressMark(description), LONGEST - mark.length) + mark;
}

/** The Service that an address was made for. The cluster's name may have been cut short. */
export function readAddressMark(
  text: string,
): (Omit<Mark, 'uid'> & { readonly clusterName: string }) | undefined {
  const [, namespace, name, clusterName = '', clusterUid] = ADDRESS_MARK.exec(text) ?? [];
  return namespace && name && clusterUid ? { clusterUid, clusterName, namespace, name } : undefined;
}

export const upstreamAddressMark = (description: string): string =>
  `Floating IP for ${description}`;

/** Neither Netloom nor upstream takes this one for its own. */
export const keptAddressMark = (service: Pick<ServiceIdentity, 'namespace' | 'name'>): string =>
  `Kept from the Kubernetes Service ${pathOf(service)}`;

/**
 * What a Service relies on others to leave as it is: that there is no floating IP, which it is, or that
 * it outlives the Service.
 */
export const HOLDS = ['internal', 'address', 'keep'] as const;
export type Hold = (typeof HOLDS)[number];

/** A load balancer's tag, beside the Service's mark. */
export const holdMark = ({ uid }: Pick<ServiceIdentity, 'uid'>, hold: Hold): string =>
  `netloom.dev/hold/v${FORMAT}:${uid}:${hold}`;

export const isHoldMark = (text: string): boolean => text.startsWith('netloom.dev/hold/');

/** Tells a `load-balancer-id` that Netloom wrote from one that a user did. */
export const RECORD_ANNOTATION = 'netloom.dev/load-balancer';

export type Role = 'owner' | 'guest';

interface BalancerRecord {
  readonly role: Role;
  readonly id: string;
  /** A guest that came by `loadBalancerIP`, and not by naming the ID. */
  readonly byAddress?: true;
}

export const formatRecord = (role: Role, id: string, byAddress = false): string =>
  `v${FORMAT}:${role}:${id}${byAddress ? ':address' : ''}`;

export function parseRecord(text: string | undefined): BalancerRecord | undefined {
  const [role, id, way] = fieldsOf(`netloom.dev/${text}`) ?? [];
  if (!id || (role !== 'owner' && role !== 'guest')) return undefined;
  return { role, id, ...(way === 'address' && { byAddress: true }) };
}

function fieldsOf(text: string): string[] | undefined {
  const [, format, fields] = /^netloom\.dev\/v(\d+):(.*)$/s.exec(text) ?? [];
  if (Number(format) > FORMAT) {
    throw new NetloomError(
      'record-too-new',
      `The mark ${JSON.stringify(text)} is in format ${format}, and this Netloom reads format ${FORMAT}.`,
      { hint: 'Run the newer Netloom that wrote it.' },
    );
  }
  return fields?.split(':');
}

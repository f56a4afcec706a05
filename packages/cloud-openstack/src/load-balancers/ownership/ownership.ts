import {
  describedPath,
  externalName,
  holdMark,
  HOLDS,
  inTreeName,
  isCut,
  isExternalName,
  isInTreeName,
  parseExternalName,
  parseServiceMark,
  pathOf,
  serviceMark,
} from '../model/index.js';
import type { FoundBalancer, FoundListener, Role, ServiceIdentity } from '../model/index.js';

// Whose a load balancer is, going by its name and tags.

export interface Ownership {
  /** The owner is the Service that it was made for. `foreign` is another cluster's. */
  readonly role: Role | 'foreign';
  /** A Kubernetes provider made it, so the last Service to leave deletes it. */
  readonly managed: boolean;
  /** It has the mark of this very Service. */
  readonly marked: boolean;
  /** Of earlier Services that had this one's name in this cluster, and have marked it. */
  readonly previousUids: readonly string[];
  /** The other Services of this cluster that have marked it. */
  readonly neighbours: readonly ServiceIdentity[];
  /** Its name or tag is also this Service's when cut to 255 bytes, but stands for another. */
  readonly hasNamesake: boolean;
  /** How many other Services use it, as upstream counts them. */
  readonly others: number;
  /** Whether a tag stands for this Service's name. */
  isOwnTag(tag: string): boolean;
}

export function ownershipOf(balancer: FoundBalancer, service: ServiceIdentity): Ownership {
  const { cluster } = service;
  const marks = balancer.tags.map(parseServiceMark).filter((mark) => mark !== undefined);
  const local = marks.flatMap(({ clusterUid, ...rest }) =>
    clusterUid === cluster.uid ? [{ cluster, ...rest }] : [],
  );
  const sameName = local.filter((other) => pathOf(other) === pathOf(service));
  const neighbours = local.filter((other) => !sameName.includes(other));
  const hasNamesake = isNamesakes(balancer, service, neighbours, sameName.length > 0);

  const pathIn = (text: string): string | undefined =>
    (text === balancer.name && isCut(text) && describedPath(balancer.description)) ||
    parseExternalName(text)?.path;
  // With a mark to go by, a change of --cluster-name loses nothing.
  const isOwnName = (text: string): boolean =>
    !hasNamesake &&
    (text === externalName(service) || (sameName.length > 0 && pathIn(text) === pathOf(service)));
  const isOwner = isOwnName(balancer.name) || balancer.name === inTreeName(service);
  // Without marks, only upstream's names tell the cluster; an in-tree name tells it only by a tag.
  const names = isInTreeName(balancer.name) ? balancer.tags : [balancer.name];
  const managed = isOwner || isExternalName(balancer.name) || isInTreeName(balancer.name);
  const isLocal =
    isOwner || !managed || names.some((text) => parseExternalName(text)?.cluster === cluster.name);
  const isForeign = marks.length > 0 ? local.length < marks.length : !isLocal;
  const others = balancer.tags.filter((tag) => isExternalName(tag) && !isOwnName(tag)).length;
  const ownMarks = sameName.flatMap((one) => [
    serviceMark(one),
    ...HOLDS.map((hold) => holdMark(one, hold)),
  ]);
  return {
    role: isForeign ? 'foreign' : isOwner ? 'owner' : 'guest',
    managed,
    marked: sameName.some(({ uid }) => uid === service.uid),
    previousUids: sameName.map(({ uid }) => uid).filter((uid) => uid !== service.uid),
    neighbours,
    hasNamesake,
    others,
    isOwnTag: (tag) => isOwnName(tag) || ownMarks.includes(tag),
  };
}

/** The marks decide. Where there is none, or one of each Service, the description does. */
function isNamesakes(
  { name, description }: FoundBalancer,
  service: ServiceIdentity,
  neighbours: readonly ServiceIdentity[],
  isMarked: boolean,
): boolean {
  const own = externalName(service);
  if (!isCut(own)) return false;
  const rivals = neighbours.filter((other) => externalName(other) === own).map(pathOf);
  const described = name === own ? describedPath(description) : undefined;
  if (isMarked) return described !== undefined && rivals.includes(described);
  return rivals.length > 0 || (described !== undefined && described !== pathOf(service));
}

/** As upstream has it, an owner also has the listeners that bear no tag at all. */
export function isOwnListener(
  { tags = [] }: FoundListener,
  { role, isOwnTag }: Ownership,
): boolean {
  return tags.length === 0 ? role === 'owner' : tags.some(isOwnTag);
}

/** The load balancer's tags with these as the Service's, or undefined if they already are. */
export function retagged(
  { tags }: FoundBalancer,
  { isOwnTag }: Ownership,
  own: readonly string[],
): string[] | undefined {
  const next = [...tags.filter((tag) => !isOwnTag(tag)), ...own];
  return next.length === tags.length && next.every((tag) => tags.includes(tag)) ? undefined : next;
}

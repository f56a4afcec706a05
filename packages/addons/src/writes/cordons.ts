// A cordon is a server-side apply. So the server knows whose it is, and never lifts another's for us.
import type { KubeObject } from '@netloom/core';
import { isKubeError } from '@netloom/kube';
import { turnOf } from '../migration/state.js';
import { all, type Session } from '../model/session.js';
import { NODES } from '../objects/resources.js';
import { naming } from './objects.js';

const CORDONED = 'netloom.dev/cordoned';

export async function cordon(session: Session, name: string): Promise<void> {
  const node = await readNode(session, name);
  if (node) await applyToNode(session, node, { [CORDONED]: 'true' }, { unschedulable: true });
}

export async function uncordon(session: Session, name: string): Promise<void> {
  const node = await readNode(session, name);
  if (node) await applyToNode(session, node);
}

/** For a canary. A node in the middle of a migration's turn may have no network, so only that turn frees it. */
export async function uncordonUnlessMoving(session: Session, name: string): Promise<void> {
  const node = await readNode(session, name);
  if (node && turnOf(node) !== 'moving') await applyToNode(session, node);
}

/** The nodes that canaries have cordoned. */
export async function listCordoned({ kube, signal }: Session): Promise<string[]> {
  const nodes = await kube.list(NODES, { labelSelector: CORDONED, metadataOnly: true, signal });
  return nodes.filter((node) => turnOf(node) !== 'moving').map(({ metadata }) => metadata.name);
}

export async function uncordonAll(session: Session): Promise<void> {
  await all((await listCordoned(session)).map((name) => uncordon(session, name)));
}

function readNode({ kube, signal }: Session, name: string): Promise<KubeObject | undefined> {
  return kube.get({ resource: NODES, name }, { metadataOnly: true, signal });
}

async function applyToNode(
  session: Session,
  { metadata: { name, uid } }: KubeObject,
  labels?: Record<string, string>,
  spec?: object,
): Promise<void> {
  const address = { resource: NODES, name };
  const { kube, signal } = session;
  // With the UID, the apply cannot bring back a Node that has been deleted.
  const body = { apiVersion: 'v1', kind: 'Node', metadata: { name, uid, labels }, spec };
  await naming(address, () =>
    kube.apply(address, body, { signal }).catch(async (error: unknown) => {
      if (!isKubeError(error) || (await readNode(session, name))?.metadata.uid === uid) throw error;
    }),
  );
}

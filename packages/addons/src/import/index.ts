import type { CniPlugin, KubeObject, Registry } from '@netloom/core';
import { onceEach } from '@netloom/io/memo';
import type { Kube } from '@netloom/kube';
import { LITERAL_SECRETS } from '../checks/secrets.js';
import { applyConsents, warning, type PlanIssue } from '../model/issues.js';
import type { Notice } from '../model/types.js';
import { describe, keyOf, refOf } from '../objects/identity.js';
import { isUnder, renderer, renderText } from './draft.js';
import { fit } from './fit.js';
import { settingsIn } from './normal-form.js';
import { warnOfKubeProxy, warnOfNoVersion, warnOfOmitted, warnOfReconcilers } from './notices.js';
import { patchesFor, type ExplainedPatch } from './patches.js';
import { findProvider } from './provider.js';
import { isImported, readLive, readNeighbours, readSurroundings, renderSamples } from './read.js';
import { harmlessIn, withoutSecrets, type Stripped } from './secrets.js';
import { askPlugin, suggest } from './settings.js';
import { writeFile } from './write.js';

export interface ImportOptions {
  readonly registry: Registry;
  /** The file's `metadata.name`. By default, the name that the cluster gives itself. */
  readonly name?: string;
  /** Needed where several CNIs run, or one that has no pods. */
  readonly provider?: string;
  readonly signal?: AbortSignal;
}

export interface ImportedCluster {
  readonly provider: string;
  /** A cluster file, in YAML. It holds no secret. */
  readonly text: string;
  /** What the file could not express, or had to assume. */
  readonly warnings: readonly Notice[];
}

/** Kept, since a conformance suite imports once for each sample. */
const samplesOf = onceEach((plugin: CniPlugin) => {
  const samples = renderSamples(plugin).filter(isImported);
  return { samples, harmless: harmlessIn(samples) };
});

/** The cluster file whose apply leaves every running pod as it is. It only reads. */
export async function importCluster(kube: Kube, options: ImportOptions): Promise<ImportedCluster> {
  const { registry, name, signal } = options;
  const session = { kube, signal };
  const around = await readSurroundings(session);
  const { discovery, kubernetesVersion, nodes } = around;
  const found = findProvider(registry, around, options.provider);
  const { samples, harmless } = samplesOf(found.plugin);
  const strip = (object: KubeObject): Stripped => withoutSecrets(settingsIn(object), harmless);
  const [running, neighbours] = await Promise.all([
    readLive(session, discovery, samples),
    readNeighbours(session, discovery, found),
  ]);

  const stripped = running.map(strip);
  const objects = stripped.map(({ object }) => object);
  const resources = neighbours.resources.map((one) => withoutSecrets(one, harmless).object);
  const imported = askPlugin(found, { objects, resources, nodes });
  const { draft, issues } = await fit(
    renderer(registry, kubernetesVersion),
    suggest(found, imported, around, { objects, name }),
    byKey(objects),
  );

  // Options may name objects that no sample has.
  const sampled = byKey(samples);
  const unread = draft.objects.filter((object) => !sampled.has(keyOf(refOf(object))));
  stripped.push(...(await readLive(session, discovery, unread)).map(strip));
  const live = byKey(stripped.map(({ object }) => object));
  const rendered = byKey(draft.objects);
  const secretive = stripped.filter(
    ({ object, secrets }) => secrets.length > 0 && rendered.has(keyOf(refOf(object))),
  );
  const text = writeFile(draft.settings, [
    ...patchesFor(draft.objects, live),
    ...(imported.patches ?? []),
    ...secretive.map(guardOfSecrets),
  ]);

  const final = await renderText(text, registry, kubernetesVersion);
  const workloads = [...around.daemonSets, ...neighbours.deployments];
  const lacksVersion =
    'version' in imported.options &&
    !draft.settings.some((one) =>
      isUnder(one, ['spec', 'networking', found.plugin.name, 'version']),
    );
  const notices = [
    ...issues,
    ...(found.agent && lacksVersion ? [warnOfNoVersion(found.agent)] : []),
    ...warnOfKubeProxy(final.cluster, around.daemonSets),
    ...secretive.map(warnOfSecrets),
    ...patchesFor(final.objects, live).map(warnOfRemainder),
    ...(found.agent ? warnOfOmitted(found.agent, workloads, final.objects, live) : []),
    ...(found.agent ? warnOfReconcilers(found.agent) : []),
    ...warnOfUnread([...around.forbidden, ...neighbours.forbidden]),
  ];
  return { provider: found.plugin.name, text, warnings: applyConsents(notices, []).warnings };
}

function byKey(objects: readonly KubeObject[]): ReadonlyMap<string, KubeObject> {
  return new Map(objects.map((object) => [keyOf(refOf(object)), object]));
}

function guardOfSecrets({ object: { kind, metadata }, secrets }: Stripped): ExplainedPatch {
  const merge = { metadata: { annotations: { [LITERAL_SECRETS]: 'true' } } };
  return {
    patch: { target: { kind, name: metadata.name }, merge },
    reason: `A secret is left out: ${secrets.join(', ')}. This blocks an apply that would drop it.`,
  };
}

function warnOfSecrets({ object, secrets }: Stripped): PlanIssue {
  const message = `${describe(refOf(object))} has a literal secret in ${secrets.join(' and ')}. The file leaves out that whole value, with any other setting in it, and an apply that would drop it is blocked. Move the secret into a Secret, and refer to that with an option or a patch.`;
  return warning('secret-not-imported', undefined, message);
}

function warnOfRemainder({ patch: { target } }: ExplainedPatch): PlanIssue {
  const message = `The file cannot express all of ${target.kind} ${target.name}. \`netloom plan\` shows what would change.`;
  return warning('import-inexact', undefined, message);
}

function warnOfUnread(forbidden: readonly string[]): PlanIssue[] {
  const message = `This account may not ${forbidden.join(', or ')}, so the file lacks any setting held there. Grant that, and import again.`;
  return forbidden.length > 0 ? [warning('import-unread', undefined, message)] : [];
}

import type { FieldPath } from '../base/index.js';
import type { Assets, ImageSettings, JsonPatchOperation, Patch } from '../contract/index.js';
import { withoutDigest } from '../kit/image.js';
import type { Spec } from '../schema/cluster-fields.js';
import { describeValue } from '../schema/wording.js';
import type { Report } from './model/report.js';

const IMAGE_PREFIX = /^([\w.-]+|\[[\da-f:]+\])(:\d+)?(\/[\w.-]+)*$/i;
const IMAGE = /^(?!.*:\/\/)[\w[][\w.:/[\]-]*(@\w+:[\da-f]+)?$/;
const JSON_POINTER = /^$|^\/(?!.*~(?![01]))/s;
const OBJECT_NAME = /^(?=.{1,253}$)[a-z\d]+((-+|\.)[a-z\d]+)*$/;
const PINNED_IMAGE = /^[\w[][\w.:/[\]-]*:\w[\w.-]{0,127}@sha256:[\da-f]{64}$/;

export function readImageSettings(
  spec: Spec,
  report: Report,
): ImageSettings & { assets: Assets; agentImage?: string } {
  const agentImage = readAgentImage(spec, report);
  const imagePullSecrets = readPullSecrets(spec, report);
  const pinnedImages = readPins(spec, report);
  return {
    assets: readAssets(spec, report),
    ...(agentImage && { agentImage }),
    ...(imagePullSecrets.length > 0 && { imagePullSecrets }),
    ...(pinnedImages.length > 0 && { pinnedImages }),
  };
}

function readAgentImage({ netloom }: Spec, report: Report): string | undefined {
  const image = netloom?.agentImage?.trim();
  if (!image || IMAGE.test(image)) return image;
  const hint = 'Write it as in registry.example.com/netloom:1.0.0, with no "https://".';
  report.error('invalid-value', ['spec', 'netloom', 'agentImage'], 'Must be an image.', hint);
  return undefined;
}

function readPullSecrets({ netloom }: Spec, report: Report): string[] {
  const names = (netloom?.imagePullSecrets ?? []).flatMap((item, index) => {
    const name = typeof item === 'object' ? item.name : item;
    if (name === undefined) return [];
    if (OBJECT_NAME.test(name)) return [name];
    // Not quoted, since it may be the credential itself.
    const path = ['spec', 'netloom', 'imagePullSecrets', index];
    const hint = 'Use lower-case letters, digits, dashes and dots, with no namespace.';
    report.error('invalid-value', path, 'Must be the name of a Secret.', hint);
    return [];
  });
  return [...new Set(names)];
}

function readPins({ netloom }: Spec, report: Report): string[] {
  const pins = new Map<string, string>();
  netloom?.pinnedImages?.forEach((pin, index) => {
    if (pin === undefined) return;
    const path = ['spec', 'netloom', 'pinnedImages', index];
    const image = withoutDigest(pin);
    if (!PINNED_IMAGE.test(pin)) {
      const hint = 'Write IMAGE:TAG@sha256:DIGEST, with 64 lower-case hexadecimal digits.';
      report.error('invalid-value', path, 'Must be an image with a tag and a digest.', hint);
    } else if ((pins.get(image) ?? pin) !== pin) {
      report.error('conflicting-fields', path, `${image} has two digests.`, 'Keep one.');
    } else pins.set(image, pin);
  });
  return [...pins.values()];
}

function readAssets({ assets = {} }: Spec, report: Report): Assets {
  const stated = (['containerRegistry', 'containerProxy'] as const).flatMap((key) => {
    const prefix = assets[key]?.trim().replace(/\/$/, '');
    return prefix ? [[key, prefix] as const] : [];
  });
  for (const [key, prefix] of stated.filter(([, value]) => !IMAGE_PREFIX.test(value))) {
    const path = ['spec', 'assets', key];
    const message = `Must be the start of an image name, not ${describeValue(prefix, path)}.`;
    const hint = 'Write HOST[:PORT][/PATH], with no "https://" and no credentials.';
    report.error('invalid-value', path, message, hint);
  }
  if (stated.length > 1) {
    const message = 'containerRegistry and containerProxy cannot both be set.';
    report.error('conflicting-fields', ['spec', 'assets', 'containerProxy'], message, 'Keep one.');
  }
  return Object.fromEntries(stated);
}

/** Checks the rules that the schema cannot state. */
export function readPatches({ netloom }: Spec, report: Report): Patch[] {
  return (netloom?.patches ?? []).flatMap((patch, index) => {
    if (!patch) return [];
    const path = ['spec', 'netloom', 'patches', index];
    const refused = ['merge', 'json'].some((key) => report.hasErrorAt([...path, key]));
    if (!refused && (patch.merge === undefined) === (patch.json === undefined)) {
      const message = 'A patch needs exactly one of "merge" and "json".';
      report.error('invalid-patch', path, message, 'To use both, write two patches.');
    }
    patch.json?.forEach((operation, at) =>
      checkOperation(operation, [...path, 'json', at], report),
    );
    return [patch];
  });
}

function checkOperation(operation: JsonPatchOperation, path: FieldPath, report: Report): void {
  if (report.hasErrorAt(path)) return;
  const needed = operation.op === 'move' || operation.op === 'copy' ? 'from' : 'value';
  if (operation.op !== 'remove' && operation[needed] === undefined) {
    const message = `"${operation.op}" needs "${needed}".`;
    report.error('invalid-patch', [...path, needed], message, `Add "${needed}" to this operation.`);
  }
  for (const key of ['path', 'from'] as const) {
    if (JSON_POINTER.test(operation[key] ?? '')) continue;
    const hint = 'Put "/" before each key. Inside a key, write "~1" for "/" and "~0" for "~".';
    report.error('invalid-patch', [...path, key], 'Must be a JSON Pointer.', hint);
  }
}

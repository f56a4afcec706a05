import type { Finding } from '../base/index.js';
import type { AddonDefinition } from '../contract/index.js';
import { withoutDigest } from '../kit/image.js';
import { parseRange, RANGE_HINT } from '../versions/range.js';
import { parseVersion } from '../versions/version.js';

/** Checks that the add-on supports the version that the options select. */
export function checkSupported<Options>(
  addon: AddonDefinition<Options>,
  options: Options,
): Finding[] {
  if (!addon.supports) return [];
  const { range, reason, option } = addon.supports;
  const supported = parseRange(range);
  if (!supported) throw new Error(`its range "${range}" does not parse. ${RANGE_HINT}`);

  const version = withoutDigest(addon.version(options));
  const path = option === undefined ? [] : [option];
  // A suffix, as in v1.2.0-fips, names a build of that release.
  const release = parseVersion(/^v?\d+\.\d+(\.\d+)?(?=$|[-+_])/.exec(version)?.[0] ?? '');
  if (!release) {
    const message = `"${version}" is not a release number, so Netloom cannot check that ${addon.name} supports it.`;
    const hint = `Use a version in the range ${range}.`;
    return [{ severity: 'warning', code: 'version-unchecked', path, message, hint }];
  }
  if (supported.includes(release)) return [];
  const message = `${addon.name} fits the versions ${range}, not ${version}. ${reason}`;
  const hint =
    'Use a version in that range, or a release of the plugin that supports your version.';
  return [{ severity: 'error', code: 'version-unsupported', path, message, hint }];
}

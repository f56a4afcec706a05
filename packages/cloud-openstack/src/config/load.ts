import type { CloudSettings } from '@netloom/core/cloud';
import { SECRET_KEYS } from './cloud-conf/keys.js';
import { readCloudConf, type Section } from './cloud-conf/read.js';
import { standardFolders } from './login/clouds-files.js';
import { cloudsLayer, type CloudsRequest } from './login/clouds-yaml.js';
import { loadTls, toAuthUrl, toInterface } from './login/connection.js';
import { toCredentials, type Missing } from './login/credentials.js';
import { confLayer, envLayer, keystoneClash, pick, variable } from './login/layers.js';
import type { Environment, Layer } from './login/layers.js';
import { toSections } from './cloud-conf/sections.js';
import { Report, type Config, type Sections, type Setting } from './model/index.js';
import {
  warnAboutConnection,
  warnAboutInTreeKeys,
  warnAboutOverrides,
  warnAboutVariables,
} from './upstream.js';

export type ConfigSettings = Pick<CloudSettings, 'config' | 'env' | 'onWarning'>;

/**
 * Reads cloud.conf, the files that it names and the environment. Throws `invalid-cloud-config`
 * with every diagnostic; otherwise warnings go to `onWarning`.
 */
export async function loadConfig(
  { config, env = process.env, onWarning }: ConfigSettings,
  /** Where to look for clouds.yaml. */
  folders: readonly string[] = standardFolders(env),
): Promise<Config> {
  const report = new Report();
  const conf = readCloudConf(config, report);
  const layers = await loadLayers(conf.section('Global'), env, folders, report);
  warnAboutSecretKeys(layers, report);
  warnAboutInTreeKeys(conf, report);

  // What seems to be missing may be on a line, or in a file, that could not be read.
  const readWhole = !report.failed;
  const missing: Missing = (origin, message, hint) => {
    if (readWhole) report.error(origin, { code: 'missing-key', message, hint });
  };
  const url =
    pick(layers, 'auth-url') ??
    missing(
      {},
      "Keystone's address is not set.",
      'Set auth-url under [Global], or use-clouds=true.',
    );
  const authUrl = url && toAuthUrl(url, report);
  const credentials = toCredentials(layers, report, missing);
  const rest = {
    ...toSections(conf),
    tls: await loadTls(layers, report),
    region: pick(layers, 'region')?.value,
    interface: toInterface(layers, report),
    loginWarnings: report.loginWarnings,
  };
  const whole = authUrl && credentials ? { authUrl, credentials, ...rest } : undefined;
  return report.finish(whole, onWarning);
}

/** For a program that never logs in. It needs no credentials, and reads no other file. */
export function readSections({ config, onWarning }: ConfigSettings): Sections {
  const report = new Report();
  return report.finish(toSections(readCloudConf(config, report)), onWarning);
}

/** The strongest first. */
async function loadLayers(
  global: Section<'Global'>,
  env: Environment,
  folders: readonly string[],
  report: Report,
): Promise<Layer[]> {
  const conf = confLayer(global);
  const layers = [conf];
  const cloud = conf.get('cloud') ?? variable(env, 'OS_CLOUD');
  const file = conf.get('clouds-file');
  // OS_CLOUD left over in a shell must not change what a whole cloud.conf means.
  const implied = cloud !== undefined && !conf.has('auth-url');
  if (conf.has('cloud') || (global.values['use-clouds'] ?? implied)) {
    const request = {
      file: file ?? variable(env, 'OS_CLIENT_CONFIG_FILE'),
      cloud,
      folders,
      region: conf.get('region'),
    };
    const fallbackRegion = await regionVariable(env, conf, request);
    const yaml = await cloudsLayer({ ...request, fallbackRegion }, report);
    if (conf.has('cloud')) warnAboutOverrides(conf, yaml, report);
    if (conf.has('auth-url') && !global.values['use-clouds'])
      warnAboutConnection(conf, yaml, report);
    layers.push(yaml);
  } else if (file) {
    const message = 'This file is not read.';
    report.warn(file, { code: 'ignored-value', message, hint: 'Add use-clouds=true.' });
  }
  const variables = envLayer(env, layers, report);
  warnAboutVariables(layers, variables, env, report);
  return [...layers, variables];
}

/** Absent if it is another cloud's. The region may choose the Keystone, so only a trial can tell. */
async function regionVariable(
  env: Environment,
  conf: Layer,
  request: CloudsRequest,
): Promise<Setting | undefined> {
  const fallbackRegion = variable(env, 'OS_REGION_NAME');
  const filesWith = async (region?: Setting): Promise<Layer[]> => [
    conf,
    await cloudsLayer({ ...request, fallbackRegion: region }, new Report()),
  ];
  if (!fallbackRegion || !keystoneClash(env, await filesWith())) return fallbackRegion;
  const inRegion = await filesWith(fallbackRegion);
  return pick(inRegion, 'auth-url') && !keystoneClash(env, inRegion) ? fallbackRegion : undefined;
}

/** Upstream ignores these keys too, so they are an error only if the login was in that Secret. */
function warnAboutSecretKeys(layers: readonly Layer[], report: Report): void {
  const setting = pick(layers, 'secret-name', 'secret-namespace', 'kubeconfig-path');
  if (!setting) return;
  const note = {
    code: 'unsupported',
    message: 'Reading more settings from a Secret through the Kubernetes API is not supported.',
    hint: 'Mount the Secret, give its clouds.conf as a further --cloud-config, and remove this key.',
  };
  const canLogIn = pick(layers, 'auth-url') && pick(layers, ...SECRET_KEYS);
  if (setting.key === 'secret-name' && !canLogIn) report.error(setting, note);
  else report.warn(setting, note, { login: true });
}

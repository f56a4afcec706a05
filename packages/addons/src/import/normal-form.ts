// Rendered and live objects in one form, so that they differ only where a setting does.
import { isRecord, valueAt, withoutDigest, type KubeObject } from '@netloom/core';
import { contentOf } from '../objects/content.js';
import { isOfOthers } from '../objects/managed-fields.js';

const PROBE = '(liveness|readiness|startup)Probe';

/** What the API server fills in or leaves out, by the end of the field's path. */
const DEFAULTS: Readonly<Record<string, unknown>> = {
  '^spec.revisionHistoryLimit': 10,
  '^spec.progressDeadlineSeconds': 600,
  '^spec.minReadySeconds': 0,
  '^spec.replicas': 1,
  '^spec.(updateStrategy|strategy).type': 'RollingUpdate',
  '^spec.updateStrategy.rollingUpdate.maxUnavailable': 1,
  '^spec.updateStrategy.rollingUpdate.maxSurge': 0,
  '^spec.strategy.rollingUpdate.max(Surge|Unavailable)': '25%',
  '^spec.type': 'ClusterIP',
  '^spec.sessionAffinity': 'None',
  '^spec.internalTrafficPolicy': 'Cluster',
  '^spec.ipFamilyPolicy': 'SingleStack',
  '^spec.suspend': false,
  '^spec.successfulJobsHistoryLimit': 3,
  '^spec.failedJobsHistoryLimit': 1,
  'template.spec.dnsPolicy': 'ClusterFirst',
  'template.spec.restartPolicy': 'Always',
  'template.spec.schedulerName': 'default-scheduler',
  'template.spec.terminationGracePeriodSeconds': 30,
  'template.spec.host(Network|PID|IPC)': false,
  'ontainers.terminationMessagePath': '/dev/termination-log',
  'ontainers.terminationMessagePolicy': 'File',
  'ontainers.env.value': '',
  'volumeMounts.readOnly': false,
  'ports.protocol': 'TCP',
  'fieldRef.apiVersion': 'v1',
  'resourceFieldRef.divisor': '0',
  'httpGet.scheme': 'HTTP',
  'grpc.service': '',
  'hostPath.type': '',
  'volumes.\\w+.defaultMode': 0o644,
  [`${PROBE}.initialDelaySeconds`]: 0,
  [`${PROBE}.(timeoutSeconds|successThreshold)`]: 1,
  [`${PROBE}.periodSeconds`]: 10,
  [`${PROBE}.failureThreshold`]: 3,
};
const RULES = Object.entries(DEFAULTS).map(([end, value]) => ({
  at: new RegExp(`${end}$`),
  value,
}));

/** Elsewhere an empty map is a value, as in `emptyDir: {}`. */
const EMPTY_IS_ABSENT =
  /^spec$|(labels|annotations|metadata|nodeSelector|resources|limits|requests|[sS]trategy|rollingUpdate|^data|template.spec.securityContext)$/;
/** The server's or a controller's to fill in. */
const ASSIGNED = /^(spec\.(clusterIPs|ipFamilies|finalizers)|secrets)$|metadata.creationTimestamp$/;

export function withoutDefaults(object: KubeObject): KubeObject {
  const visit = (value: unknown, path: string): unknown => {
    if (Array.isArray(value)) return value.map((item) => visit(item, path));
    if (!isRecord(value)) return value;
    const implicit = path.endsWith('ontainers') &&
      floats(value.image) && { imagePullPolicy: 'Always' };
    const fields = Object.entries({ ...implicit, ...value }).flatMap(([key, field]) => {
      const at = path ? `${path}.${key}` : key;
      // Any text can be a key there.
      if (/^data$|(^|\.)(labels|annotations)$/.test(path)) return [[key, field]];
      const kept = visit(field, at);
      return isImplied(at, kept, value) ? [] : [[key, kept]];
    });
    return Object.fromEntries(fields);
  };
  return visit(object, '') as KubeObject;
}

function isImplied(path: string, value: unknown, holder: Record<string, unknown>): boolean {
  if (value === null || ASSIGNED.test(path)) return true;
  if (Array.isArray(value)) return value.length === 0;
  if (isRecord(value)) return Object.keys(value).length === 0 && EMPTY_IS_ABSENT.test(path);
  if (path.endsWith('.serviceAccount')) return value === holder.serviceAccountName;
  if (path === 'spec.clusterIP') return value !== 'None';
  if (path === 'spec.ports.targetPort') return value === holder.port;
  if (path.endsWith('ontainers.imagePullPolicy'))
    return value === 'IfNotPresent' && !floats(holder.image);
  return RULES.some((rule) => rule.value === value && rule.at.test(path));
}

/** Such an image is pulled at every start, unless the container says otherwise. */
function floats(image: unknown): boolean {
  const name = withoutDigest(String(image));
  return name.endsWith(':latest') || (name === image && !/:[^/]+$/.test(name));
}

/** Labels and annotations by which an installer knows its objects. They describe no setting. */
const INSTALLER_MARK =
  /^(kubectl\.kubernetes\.io\/last-applied|(meta\.)?helm\.sh\/|app\.kubernetes\.io\/(managed-by|version|instance)$|addons?\.(kops\.)?k8s\.io\/|addonmanager\.|netloom\.dev\/|role\.kubernetes\.io\/networking$|k8s-addon$|kubernetes\.io\/metadata\.name$)/;
/** An apply leaves these on a pod template. */
const KEPT_ON_PODS = ['kops.k8s.io/managed-by', 'netloom.dev/config-revision'];
/** In the file, it would undo the next `kubectl rollout restart`. */
const RESTARTED = 'kubectl.kubernetes.io/restartedAt';

/** A live object without what an apply keeps by itself, and without the marks of its installer. */
export function settingsIn(live: KubeObject): KubeObject {
  const object = structuredClone(contentOf(live));
  const drop = (path: string[], isDropped: (key: string, isTheirs: boolean) => boolean): void => {
    const map = valueAt(object, ...path);
    if (!isRecord(map)) return;
    for (const key of Object.keys(map))
      if (isDropped(key, isOfOthers(live, [...path, key]))) delete map[key];
  };
  for (const field of ['labels', 'annotations']) {
    drop(['metadata', field], (key, isTheirs) => isTheirs || INSTALLER_MARK.test(key));
    drop(
      ['spec', 'template', 'metadata', field],
      (key, isTheirs) => KEPT_ON_PODS.includes(key) || (isTheirs && key === RESTARTED),
    );
  }
  return withoutDefaults(object);
}

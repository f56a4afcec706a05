import { isNetloomError, isRecord, messageOf, NetloomError, valueAt } from '@netloom/core';
import { codeOf } from '@netloom/io/errors';
import { maskMessage } from '@netloom/io/secrets/text';

/** A request that failed. */
export interface KubeError extends NetloomError {
  /** The HTTP status. Undefined if there was no reply. */
  readonly status: number | undefined;
  /** The server's word for it, such as `AlreadyExists`. */
  readonly reason: string | undefined;
  /** The server's own message, whole. It may quote the object that was sent. */
  readonly serverMessage: string;
  readonly causes: readonly { reason?: string; field?: string; message?: string }[];
}

type Details = Pick<KubeError, 'status' | 'reason' | 'serverMessage' | 'causes'>;

const NO_REPLY: Details = { status: undefined, reason: undefined, serverMessage: '', causes: [] };
const TLS_CODE = /^ERR_(SSL|TLS|OSSL)_|^EPROTO$|CERT|^UNABLE_TO_|^INVALID_(CA|PURPOSE)$/;
const NETWORK_CAUSES: Readonly<Record<string, string>> = {
  ECONNREFUSED: 'connection refused',
  ECONNRESET: 'the connection was lost',
  EPIPE: 'the connection was lost',
  ENOTFOUND: 'no such host',
  EAI_AGAIN: 'the name lookup failed',
  EHOSTUNREACH: 'no route to host',
  ENETUNREACH: 'the network is unreachable',
};

/** With statuses given, only an error that has one of them. */
export function isKubeError(error: unknown, ...statuses: number[]): error is KubeError {
  if (!isNetloomError(error) || !('serverMessage' in error) || !('status' in error)) return false;
  return statuses.length === 0 || statuses.some((status) => status === error.status);
}

/** What others wrote, made fit for one line of a terminal, less what may be secret. */
export function oneLine(text: string): string {
  const line = maskMessage(text)
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
  return line.length > 1000 ? `${line.slice(0, 1000)}…` : line;
}

export function configError(message: string, hint?: string): NetloomError {
  return new NetloomError('kube-config', message, {
    hint: hint ?? 'Correct the kubeconfig, or choose another with --kubeconfig or --context.',
  });
}

/** For a request that got no reply. */
export function connectionError(server: string, cause: unknown, proxy?: URL): KubeError {
  const code = codeOf(cause);
  if (TLS_CODE.test(code)) {
    // OpenSSL's own message is a dump of source locations; `reason` is the readable part.
    const reason = valueAt(cause, 'reason');
    const why = oneLine(typeof reason === 'string' ? reason : messageOf(cause));
    const hint =
      code === 'ERR_TLS_CERT_ALTNAME_INVALID'
        ? "Use a name that the server's certificate lists, or set tls-server-name in the kubeconfig."
        : "Check the kubeconfig's server, certificate-authority and client certificate, and this machine's clock.";
    const message = `TLS with ${server} failed: ${why}`;
    return Object.assign(new NetloomError('kube-tls', message, { hint, cause }), NO_REPLY);
  }
  const route = proxy ? ` through the proxy ${proxy.host}` : '';
  const why = NETWORK_CAUSES[code] ?? (oneLine(messageOf(cause)) || code);
  const error = new NetloomError('kube-unreachable', `Cannot reach ${server}${route}: ${why}`, {
    hint: proxy
      ? "Check the proxy (the kubeconfig's proxy-url, or HTTPS_PROXY and NO_PROXY), and that the cluster is running."
      : 'Check that the cluster is running, and that the kubeconfig context is the one you mean.',
    cause,
  });
  return Object.assign(error, NO_REPLY);
}

/** For a reply that is not what was asked for. `action` reads like `get ConfigMap default/a`. */
export function replyError(
  server: string,
  action: string,
  status: number,
  body: unknown,
): KubeError {
  const details = detailsOf(status, body);
  const said = oneLine(details.serverMessage);
  const fail = (code: string, message: string, hint: string): KubeError =>
    Object.assign(new NetloomError(code, message, { hint }), details);

  if (status === 401) {
    return fail(
      'kube-unauthorized',
      `${server} did not accept the credentials (401 Unauthorized)`,
      "The token or client certificate may have expired. Log in again, or renew the kubeconfig's user.",
    );
  }
  if (status === 403) {
    return fail(
      'kube-forbidden',
      `Not allowed to ${action}: ${said || '403 Forbidden'}`,
      // Admission, quotas and a namespace that is being deleted answer 403 too.
      /User "|^$/.test(said)
        ? 'Use a context that has this permission, or ask an administrator to grant it.'
        : "The server's message names the rule that forbids it. Satisfy that rule, then try again.",
    );
  }
  if (status < 400 || (details.reason === undefined && !isRecord(body) && status < 429)) {
    return fail(
      'kube-api',
      `Cannot ${action}: ${server} gave a reply that is not the Kubernetes API's (HTTP ${status})`,
      "Check the kubeconfig's server URL, and that the cluster serves this API.",
    );
  }
  return fail(
    'kube-api',
    `Cannot ${action}: ${said || 'the server gave no reason'} (HTTP ${status})`,
    isTransient(details)
      ? 'The API server, or something that it depends on, is busy or unhealthy. Try again.'
      : "Correct what the server's message names, then try again.",
  );
}

const strays = new WeakSet<KubeError>();

/** For a success or a 404 that is not the API server's word on what was asked. It has no `reason`. */
export function strayError(
  server: string,
  action: string,
  status: number,
  body: unknown,
): KubeError {
  const details = { ...detailsOf(status, body), reason: undefined };
  const said = valueAt(body, 'kind') === 'Status' ? oneLine(details.serverMessage) : '';
  const what = said
    ? `a reply that is not about it: ${said}`
    : "a reply that is not the Kubernetes API's";
  const error = new NetloomError(
    'kube-api',
    `Cannot ${action}: ${server} gave ${what} (HTTP ${status})`,
    {
      hint: "Check the kubeconfig's server URL, any proxy in front of the API server, and that the cluster serves this API.",
    },
  );
  const stray = Object.assign(error, details);
  strays.add(stray);
  return stray;
}

export function isStray(error: KubeError): boolean {
  return strays.has(error);
}

// The server answers 500 to these, though the fault is in the object and will not pass.
const BAD_OBJECT =
  /failed to create typed (patch|live) object|failed to convert (new|live) object|failed to create manager for existing fields|request is too large|message larger than max/;

/** Whether the same request may fare better later. */
export function isTransient({ status = 0, serverMessage }: Details): boolean {
  return status === 429 || (status >= 500 && status !== 501 && !BAD_OBJECT.test(serverMessage));
}

function detailsOf(status: number, body: unknown): Details {
  const text = (value: unknown): string | undefined =>
    typeof value === 'string' ? value : undefined;
  const causes = valueAt(body, 'details', 'causes');
  return {
    status,
    reason: text(valueAt(body, 'reason')),
    // A successful reply that was cut short may hold a Secret, so only failures are quoted.
    serverMessage: status < 400 ? '' : (text(valueAt(body, 'message')) ?? text(body) ?? ''),
    causes: (Array.isArray(causes) ? causes : []).filter(isRecord).map((cause) => ({
      reason: text(cause.reason),
      field: text(cause.field),
      message: text(cause.message),
    })),
  };
}

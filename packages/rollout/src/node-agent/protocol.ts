// What passes between the program that plans and the agent on a node, which may be of another version.
import { brotliCompressSync, brotliDecompressSync } from 'node:zlib';
import { isNetloomError, isRecord, messageOf, NetloomError } from '@netloom/core';
import type { BuiltTask, Diagnostic, Leftovers, NodeFacts } from '@netloom/core';
import type { describeProvider, NodePlan, openNode, signNodeTasks } from '@netloom/host';
import { parseJson } from '@netloom/io/json';
import { maskMessage } from '@netloom/io/secrets/text';

/** Raise it for any change that an agent or a planner of the last format would misread. */
export const FORMAT = 1;

export const REQUEST_FOLDER = '/etc/netloom-agent';
export const REQUEST_KEY = 'request.json';
/**
 * The kubelet copies this file into the pod's status. A log would need a way from the API server to
 * the kubelet, which a node with no address or no pod network may lack.
 */
export const REPORT_PATH = '/dev/termination-log';
/** The kubelet's limit. */
export const MAX_REPORT_BYTES = 4096;

/**
 * It may hold secrets. Other work is another `kind`, and needs no new format: an agent refuses a kind
 * of request or of task that it does not know. A new field would be ignored.
 */
export type AgentRequest = SetUpRequest | SwitchRequest | CleanRequest;

type Node = ReturnType<typeof openNode>;

export interface SwitchRequest {
  readonly format: typeof FORMAT;
  readonly kind: 'switch';
  readonly change: Parameters<Node['switchConfig']>[0];
}

interface CleanRequest {
  readonly format: typeof FORMAT;
  readonly kind: 'clean';
  readonly leftovers: Leftovers;
}

export interface SetUpRequest {
  readonly format: typeof FORMAT;
  /** The second has `keep`, which an agent must not overlook. */
  readonly kind: 'set-up' | 'set-up-beside';
  readonly keep?: NonNullable<Parameters<Node['plan']>[1]>['keep'];
  readonly tasks: readonly BuiltTask[];
  readonly provider: ReturnType<typeof describeProvider>;
  readonly cniPlugins?: string;
  readonly signed?: Awaited<ReturnType<typeof signNodeTasks>>;
  /** The `digest` of the plan to apply. Without it, the agent only plans. */
  readonly approved?: string;
}

export interface Failure {
  readonly code: string;
  readonly message: string;
  readonly hint?: string;
}

export type MachineFacts = Pick<NodeFacts, 'distribution' | 'primaryAddress'>;

export interface ReportedPlan extends Omit<NodePlan, 'digest' | 'root'> {
  /** Of all the changes as a plan shows them, so it tells nothing of a private file. */
  readonly digest: string;
  /** How many further changes did not fit into the report. */
  readonly omitted?: number;
}

export interface Applied {
  readonly changes: number;
  /** Services that the agent could not restart safely, so that the operator has to, in this order. */
  readonly restart: readonly string[];
  readonly warnings: readonly Diagnostic[];
}

/** It holds no secret, and one of `plan`, `applied` and `error`. */
export interface AgentReport {
  readonly version?: string;
  readonly facts?: MachineFacts;
  readonly plan?: ReportedPlan;
  readonly applied?: Applied;
  readonly error?: Failure;
}

/** The part up to the second space has to stay the same in every format. */
const ENVELOPE = /^netloom-agent (\d+) (\S*)$/;
const MAX_UNPACKED_BYTES = 16 * 2 ** 20;

export function encodeReport(report: AgentReport): string {
  return `netloom-agent ${FORMAT} ${brotliCompressSync(JSON.stringify(report)).toString('base64')}`;
}

/** Undefined if the text is no report. Throws `agent-version` for one of another format. */
export function decodeReport(text: string, image: string): AgentReport | undefined {
  const [, format, packed = ''] = ENVELOPE.exec(text.trim()) ?? [];
  if (format === undefined) return undefined;
  if (Number(format) !== FORMAT) {
    const age = Number(format) > FORMAT ? 'newer' : 'older';
    throw otherVersion(image, `is ${age}: its agent speaks format ${format}, not ${FORMAT}`);
  }
  try {
    const options = { maxOutputLength: MAX_UNPACKED_BYTES };
    const report = parseJson(
      brotliDecompressSync(Buffer.from(packed, 'base64'), options).toString(),
    );
    const hasResult =
      isRecord(report) && [report.plan, report.applied, report.error].some(isRecord);
    return hasResult ? (report as AgentReport) : undefined;
  } catch {
    return undefined;
  }
}

export const SAME_VERSION = 'Pass --agent-image with an image of the same version as this program.';

/** `what` completes "The Netloom in IMAGE". */
export function otherVersion(image: string, what: string): NetloomError {
  return new NetloomError('agent-version', `The Netloom in ${image} ${what}.`, {
    hint: SAME_VERSION,
  });
}

export function failureOf(error: unknown): Failure {
  if (!isNetloomError(error)) return { code: 'internal', message: maskMessage(messageOf(error)) };
  const { code, message, hint } = error;
  return { code, message, ...(hint !== undefined && { hint }) };
}

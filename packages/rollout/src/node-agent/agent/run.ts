import { readFile, writeFile } from 'node:fs/promises';
import { NetloomError, valueAt } from '@netloom/core';
import { openNode, type NodeEvent } from '@netloom/host';
import { parseJson } from '@netloom/io/json';
import {
  failureOf,
  FORMAT,
  REPORT_PATH,
  REQUEST_FOLDER,
  REQUEST_KEY,
  SAME_VERSION,
} from '../protocol.js';
import type { AgentReport, AgentRequest, Failure } from '../protocol.js';
import { fitReport } from './fit.js';
import { setUp } from './set-up.js';

const KINDS: readonly AgentRequest['kind'][] = ['set-up', 'set-up-beside', 'switch', 'clean'];

interface AgentOptions {
  /** Of this program, for the report. */
  readonly version?: string;
  readonly signal?: AbortSignal;
  readonly onEvent?: (event: NodeEvent) => void;
}

/** The work of the agent's pod: answers the request that is mounted in it. Throws what it reports. */
export async function runNodeAgent(options: AgentOptions = {}): Promise<void> {
  const path = `${REQUEST_FOLDER}/${REQUEST_KEY}`;
  const request = await readFile(path, 'utf8').catch((cause: unknown) => {
    throw new NetloomError('not-in-agent-pod', `There is no request to read at ${path}.`, {
      hint: 'This command is for the pods of "netloom apply --setup-nodes". On a node, use "netloom node apply".',
      cause,
    });
  });
  const report = await answer(request, () => openNode({ fromPod: true }), options);
  await writeFile(REPORT_PATH, fitReport(report));
  if (report.error) throw new NetloomError(report.error.code, report.error.message, report.error);
}

/** Never throws: a failure is part of the report. */
export async function answer(
  text: string,
  open: () => ReturnType<typeof openNode>,
  options: AgentOptions = {},
): Promise<AgentReport> {
  const { version, signal } = options;
  let facts: AgentReport['facts'];
  try {
    const request = readRequest(text);
    const node = open();
    facts = node.facts;
    return { version, facts, ...(await handle(node, request, options)) };
  } catch (error) {
    const stopped = { code: 'agent-stopped', message: "The agent's pod was told to stop." };
    return { version, facts, error: signal?.aborted ? stopped : forPod(failureOf(error)) };
  }
}

async function handle(
  node: ReturnType<typeof openNode>,
  request: AgentRequest,
  options: AgentOptions,
): Promise<AgentReport> {
  switch (request.kind) {
    case 'set-up':
    case 'set-up-beside':
      return setUp(node, request, options);
    case 'switch':
      node.switchConfig(request.change);
      return { applied: { changes: 1, restart: [], warnings: [] } };
    case 'clean': {
      const { leftovers, warnings } = await node.clean(request.leftovers, options.signal);
      return { applied: { changes: leftovers.length, restart: [], warnings } };
    }
  }
}

/** The usual hint names variables, which do not reach a pod. */
function forPod(failure: Failure): Failure {
  if (failure.code !== 'download-failed') return failure;
  const hint =
    "Check the node's network and spec.egressProxy, or give --cni-plugins a mirror or a path on the nodes.";
  return { ...failure, hint };
}

function readRequest(text: string): AgentRequest {
  const request = parseJson(text);
  if (valueAt(request, 'format') !== FORMAT)
    refuse(`This agent reads only requests of format ${FORMAT}.`);
  const kind = String(valueAt(request, 'kind'));
  if (!KINDS.some((known) => known === kind))
    refuse(`This agent is too old for a request of kind ${kind}.`);
  return request as AgentRequest;
}

function refuse(message: string): never {
  throw new NetloomError('agent-version', message, { hint: SAME_VERSION });
}

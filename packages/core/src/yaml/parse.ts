import { YAMLException, type Event } from 'js-yaml';
import { NetloomError } from '../base/index.js';
import type { Diagnostic, FieldPath, SourceLocation } from '../base/index.js';
import { createAllowance, eventsWithin, MAX_DOCUMENT_VALUES, piecesOf, tooDeep } from './limits.js';
import type { Allowance, Fault } from './limits.js';
import { createLocator } from './lines.js';
import { formatPath } from './path.js';
import { buildTrees, toValue, type Node } from './tree.js';

export interface YamlDocument {
  /** Plain JSON. Scalars are read as Kubernetes reads them; keys stay as written. */
  readonly value: unknown;
  /** Where a field's scalar value is, or else its key. An absent field gives its nearest parent. */
  locate(path: FieldPath, part?: 'key' | 'value'): SourceLocation;
  /** A scalar before it was given a type: `1.30` for the number 1.3. */
  rawText(path: FieldPath): string | undefined;
}

export interface ParseOptions {
  /** Puts the source line into locations, unless it looks secret. Never for manifests. */
  readonly quoteSource?: boolean;
  /** Takes each duplicate key in place of an error. The first value stands. */
  readonly onDuplicateKey?: (diagnostic: Diagnostic) => void;
  /** By default, the file has one to itself. */
  readonly allowance?: Allowance;
}

export interface ParsedDocument extends YamlDocument {
  /** What `locate` starts from. Unlike the document, it costs nothing to keep. */
  offsetOf(path: FieldPath, part?: 'key' | 'value'): number;
}

/** Past this many, a file is of the wrong sort and more lines would not help. */
export const MAX_DIAGNOSTICS = 50;

/** The documents of a YAML or JSON text, less the empty ones. Throws `invalid-yaml`, with one diagnostic. */
export function parseYaml(name: string, text: string, options: ParseOptions = {}): YamlDocument[] {
  return [...readDocuments(name, text, options)];
}

/** As `parseYaml`, but reads no further than its caller does. */
export function* readDocuments(
  name: string,
  text: string,
  options: ParseOptions = {},
): Generator<ParsedDocument> {
  const { allowance = createAllowance('a file', MAX_DOCUMENT_VALUES) } = options;
  const locate = createLocator(name, text, options.quoteSource ?? false);
  const fail = (diagnostic: Diagnostic): never => {
    const problem =
      diagnostic.code === 'file-too-large' ? 'is too large' : 'cannot be read as YAML or JSON';
    throw new NetloomError('invalid-yaml', `${name} ${problem}.`, { diagnostics: [diagnostic] });
  };
  let duplicates = 0;
  for (const { start, piece } of piecesOf(text)) {
    const refuse = ({ offset, ...fault }: Fault): never =>
      fail({ severity: 'error', ...fault, location: locate(start + offset) });
    const duplicate = (path: FieldPath, offset: number, firstOffset: number): void => {
      if (++duplicates > MAX_DIAGNOSTICS) return;
      (options.onDuplicateKey ?? fail)({
        severity: 'error',
        code: 'duplicate-key',
        message: `This key is already set on line ${locate(start + firstOffset).line}.`,
        hint: 'Keep one of the two. If a new object starts here, put "---" before it.',
        field: formatPath(path),
        location: locate(start + offset),
      });
    };
    let events: Event[];
    try {
      events = eventsWithin(allowance, piece, refuse);
    } catch (error) {
      if (!(error instanceof YAMLException)) throw error;
      // The exception holds the source, so it is not kept as a cause.
      return refuse(syntaxFault(error, syntaxHint(text, locate)));
    }
    for (const root of buildTrees(piece, events, allowance.aliased, { refuse, duplicate })) {
      if (root.kind !== 'scalar' || root.value !== null) yield documentOf(root, start, locate);
    }
  }
}

type Locator = (offset: number) => SourceLocation;

function documentOf(root: Node, start: number, locate: Locator): ParsedDocument {
  const offsetOf: ParsedDocument['offsetOf'] = (path, part = 'value') => {
    const { node, keyOffset, exact } = descend(root, path);
    const atValue = exact && part === 'value' && node.kind === 'scalar';
    return start + (atValue ? node.offset : keyOffset);
  };
  return {
    value: toValue(root),
    offsetOf,
    locate: (path, part) => locate(offsetOf(path, part)),
    rawText: (path) => {
      const { node, exact } = descend(root, path);
      return exact && node.kind === 'scalar' ? node.text : undefined;
    },
  };
}

function syntaxFault({ reason, mark }: YAMLException, hint: string): Fault {
  const offset = mark?.position ?? 0;
  if (reason.includes('maxDepth')) return tooDeep(offset);
  // Only the reasons about tags repeat source text.
  const said = /\btag\b/.test(reason) ? 'a tag is malformed' : reason;
  return { code: 'yaml-syntax', message: `Not valid YAML: ${said}.`, hint, offset };
}

// What pasting from a web page or a chat leaves behind, often far from where parsing fails.
function syntaxHint(text: string, locate: Locator): string {
  if (text.trimStart().startsWith('```')) return 'Remove the lines of ``` around the text.';
  const space = text.search(/\u00a0(?<=(?:^ {0,200}|[:-])\u00a0)/m);
  if (space < 0) {
    return 'Check the indentation (spaces only), quotes and brackets here and just above.';
  }
  return `Line ${locate(space).line} has a non-breaking space (U+00A0). Type a plain space in its place.`;
}

function descend(root: Node, path: FieldPath): { node: Node; keyOffset: number; exact: boolean } {
  let here = { node: root, keyOffset: root.offset };
  for (const step of path) {
    const { node } = here;
    const item = node.kind === 'list' && typeof step === 'number' ? node.items[step] : undefined;
    const child =
      node.kind === 'map'
        ? node.entries.get(String(step))
        : item && { node: item, keyOffset: item.offset };
    if (!child) return { ...here, exact: false };
    here = child;
  }
  return { ...here, exact: true };
}

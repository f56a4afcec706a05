import { COLLECTION_STYLE, dump, SCALAR_STYLE, visit, type Document, type Node } from 'js-yaml';
import { plainScalar } from './scalars.js';

const FOLD_WIDTH = 100;
const IDENTITY = ['apiVersion', 'kind', 'metadata', 'name', 'namespace'];

/** Equal values give equal text, which reads the same in YAML 1.1, in YAML 1.2 and in kubectl. */
export function toYaml(documents: readonly unknown[]): string {
  return write(documents, false);
}

/** As `toYaml`, but a short map or a list of plain values takes one line. */
export function toCompactYaml(documents: readonly unknown[]): string {
  return write(documents, true);
}

function write(documents: readonly unknown[], compact: boolean): string {
  const transform = (parts: Document[]): void => {
    normalize(parts);
    if (compact) fold(parts);
  };
  return documents
    .map((one) =>
      dump(asJson(one), { noRefs: true, lineWidth: -1, flowBracketPadding: compact, transform }),
    )
    .join('---\n');
}

// What the API server would be sent: no `undefined`, and dates as text.
function asJson(value: unknown): unknown {
  return JSON.parse(JSON.stringify(value ?? null));
}

function normalize(documents: Document[]): void {
  visit(documents, (node) => {
    if (node.kind === 'mapping') node.items.sort((a, b) => compareKeys(a.key, b.key));
    // Kubernetes knows a few forms of number, such as `0X1F`, that neither YAML version has.
    if (
      node.kind === 'scalar' &&
      node.tag.endsWith(':str') &&
      plainScalar(node.value) !== node.value
    ) {
      node.style = SCALAR_STYLE.SINGLE_QUOTED;
    }
  });
}

function fold(documents: Document[]): void {
  visit(documents, (node) => {
    if (documents.some(({ contents }) => contents === node)) return;
    // As a block, such text would end the document with "...".
    if (node.kind === 'scalar' && /(^|\n)\s*\n$/.test(node.value))
      node.style = SCALAR_STYLE.DOUBLE_QUOTED;
    if (node.kind !== 'mapping' && node.kind !== 'sequence') return;
    const isPlainList =
      node.kind === 'sequence' && node.items.every(({ kind }) => kind === 'scalar');
    const width = widthOf(node);
    if (width <= FOLD_WIDTH || (isPlainList && width < Infinity))
      node.style = COLLECTION_STYLE.FLOW;
  });
}

/** Infinite if it holds a line break. */
function widthOf(node: Node): number {
  if (node.kind === 'alias') return 0;
  if (node.kind === 'scalar') return node.value.includes('\n') ? Infinity : node.value.length + 2;
  const parts =
    node.kind === 'mapping' ? node.items.flatMap(({ key, value }) => [key, value]) : node.items;
  return parts.reduce((sum, part) => sum + widthOf(part), 4);
}

function compareKeys(first: Node, second: Node): number {
  const [a = '', b = ''] = [first, second].map((key) => (key.kind === 'scalar' ? key.value : ''));
  return rank(a) - rank(b) || (a < b ? -1 : 1);
}

function rank(key: string): number {
  return IDENTITY.includes(key) ? IDENTITY.indexOf(key) : IDENTITY.length;
}

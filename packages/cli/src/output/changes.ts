import type { ObjectChange, ObjectRef } from '@netloom/addons';
import { toYaml } from '@netloom/core';
import { structuredPatch } from 'diff';
import { diffLine, indent, styled, type Line, type Span, type Style } from './text.js';

const OBJECT_MARKS: Record<ObjectChange['action'], readonly [string, Style]> = {
  create: ['+', 'green'],
  update: ['~', 'yellow'],
  adopt: ['~', 'cyan'],
  recreate: ['!', 'red'],
  delete: ['-', 'red'],
  keep: ['=', 'dim'],
};

const INLINE_WIDTH = 60;
const CRD_LINES = 10;
const CONTEXT_LINES = 2;
/** A diff costs the square of the edits. Past this many, the old and new text are shown whole. */
const MAX_EDITS = 2000;

export function nameOf({ kind, namespace, name }: ObjectRef): string {
  return `${kind} ${namespace ? `${namespace}/` : ''}${name}`;
}

export function marker(action: ObjectChange['action']): Span {
  const [mark, style] = OBJECT_MARKS[action];
  return styled(style, `${mark} ${action} `);
}

export function formatHeading({ object, action, reason }: ObjectChange): Line {
  return [marker(action), nameOf(object), reason ? `: ${reason}` : ''];
}

export function formatInFull(change: ObjectChange): Line[] {
  return [formatHeading(change), ...indent(change.fields.flatMap(formatField), 4)];
}

export function formatChange(change: ObjectChange): Line[] {
  const lines = formatInFull(change);
  // A new schema can run to thousands of lines, which would bury the rest.
  const isCrd = change.object.kind === 'CustomResourceDefinition';
  const hidden = isCrd ? lines.splice(1 + CRD_LINES).length : 0;
  const note: Line = [styled('dim', `and ${hidden} more lines; -o json has them all`)];
  return [...lines, ...indent(hidden > 0 ? [note] : [], 4)];
}

function formatField({ path, before, after }: ObjectChange['fields'][number]): Line[] {
  if (before === undefined && after === undefined) return [[styled('yellow', `~ ${path}`)]];
  if (before === undefined) return formatValue('+', path, after);
  if (after === undefined) return formatValue('-', path, before);
  if (fitsInline(before) && fitsInline(after)) {
    const [from, to] = [JSON.stringify(before), JSON.stringify(after)];
    return [[styled('yellow', `~ ${path}: `), styled('red', from), ' -> ', styled('green', to)]];
  }
  return [[styled('yellow', `~ ${path}:`)], ...indent(lineDiff(asText(before), asText(after)), 4)];
}

function formatValue(mark: '+' | '-', path: string, value: unknown): Line[] {
  if (fitsInline(value)) return [diffLine(mark, `${path}: ${JSON.stringify(value)}`)];
  return [diffLine(mark, `${path}:`), ...indent(marked(mark, asText(value)), 4)];
}

function fitsInline(value: unknown): boolean {
  if (typeof value === 'string') return !value.includes('\n');
  return JSON.stringify(value).length <= INLINE_WIDTH;
}

function asText(value: unknown): string {
  return typeof value === 'string' ? value : toYaml([value]);
}

function lineDiff(before: string, after: string): Line[] {
  // A missing final line break is worth a line only where it is part of the change.
  const ending = before.endsWith('\n') || after.endsWith('\n') ? '' : '\n';
  const patch = structuredPatch('', '', before + ending, after + ending, '', '', {
    context: CONTEXT_LINES,
    maxEditLength: MAX_EDITS,
  });
  if (!patch?.hunks.length) return [...marked('-', before), ...marked('+', after)];
  return patch.hunks.flatMap(({ newStart, lines }) => [
    ...(newStart > 1 ? [[styled('cyan', `@ line ${newStart}`)]] : []),
    ...lines.map((line) =>
      diffLine(line.charAt(0), line.slice(line.startsWith('\\') ? '\\ '.length : 1)),
    ),
  ]);
}

function marked(mark: '+' | '-', text: string): Line[] {
  return text
    .replace(/\n$/, '')
    .split('\n')
    .map((line) => diffLine(mark, line));
}

import { EVENT_ID, getScalarValue, SCALAR_STYLE } from 'js-yaml';
import type { AliasEvent, Event, MappingEvent, ScalarEvent, SequenceEvent } from 'js-yaml';
import type { FieldPath } from '../base/index.js';
import { MAX_DEPTH, tooDeep, type Allowance, type Fault } from './limits.js';
import { plainScalar, taggedScalar, type Scalar } from './scalars.js';

/** What aliases may add to a file, or to a channel. Both are counted before anything is copied. */
const MAX_ALIAS_VALUES = 250_000;
const MAX_ALIAS_CHARACTERS = 16 * 2 ** 20;

/** Offsets count UTF-16 units into the text. An alias is the very node of its anchor. */
export type Node =
  | {
      readonly kind: 'scalar';
      readonly offset: number;
      readonly text: string;
      readonly value: Scalar;
    }
  | { readonly kind: 'list'; readonly offset: number; readonly items: readonly Node[] }
  | { readonly kind: 'map'; readonly offset: number; readonly entries: ReadonlyMap<string, Entry> };

export interface Entry {
  readonly keyOffset: number;
  readonly node: Node;
}

export interface FaultHandlers {
  refuse(fault: Fault): never;
  duplicate(path: FieldPath, offset: number, firstOffset: number): void;
}

/** One tree for each document. js-yaml's own builder keeps no offsets and stops at the first duplicate. */
export function buildTrees(
  text: string,
  events: (Event | undefined)[],
  added: Allowance['aliased'],
  handlers: FaultHandlers,
): Node[] {
  const anchors = new Map<string, Node>();
  const path: (string | number)[] = [];
  let next = 0;
  let offset = 0;

  const invalid = (message: string, hint: string): never =>
    handlers.refuse({ code: 'yaml-syntax', message, hint, offset });

  function closes(): boolean {
    if (events[next]?.type !== EVENT_ID.POP) return false;
    next++;
    return true;
  }

  function readNode(): Node {
    const event = events[next] as ScalarEvent | SequenceEvent | MappingEvent | AliasEvent;
    // So that a large document is not held twice.
    events[next++] = undefined;
    if (event.type === EVENT_ID.ALIAS) return readAlias(event);
    const node = event.type === EVENT_ID.SCALAR ? readScalar(event) : readCollection(event);
    if (event.anchorStart >= 0) anchors.set(text.slice(event.anchorStart, event.anchorEnd), node);
    return node;
  }

  function readScalar(event: ScalarEvent): Node {
    const { style, valueStart, tagStart, tagEnd } = event;
    const quoted = style === SCALAR_STYLE.SINGLE_QUOTED || style === SCALAR_STYLE.DOUBLE_QUOTED;
    // An empty scalar has no place of its own, so it keeps that of the last thing read.
    if (valueStart >= 0) offset = quoted ? valueStart - 1 : valueStart;
    const source = getScalarValue(text, event);
    // Text of many lines comes as a chain of pieces, many times its size. Reading from it joins them.
    if (source.length > 256) Number(source);
    let value: Scalar | undefined = source;
    if (tagStart >= 0) value = taggedScalar(text.slice(tagStart, tagEnd), source);
    else if (style === SCALAR_STYLE.PLAIN) value = plainScalar(source);
    return value === undefined ? badTag(tagStart) : { kind: 'scalar', offset, text: source, value };
  }

  function badTag(tagStart: number): never {
    offset = tagStart;
    return invalid(
      'This YAML tag is unknown, or does not fit its value.',
      'Remove the tag. Text that starts with "!" needs quotes.',
    );
  }

  function readCollection({ type, start, tagStart, tagEnd }: SequenceEvent | MappingEvent): Node {
    offset = start;
    if (path.length >= MAX_DEPTH) handlers.refuse(tooDeep(start));
    if (tagStart >= 0 && !/^!(!map|!seq)?$/.test(text.slice(tagStart, tagEnd))) badTag(tagStart);
    if (type === EVENT_ID.MAPPING) return { kind: 'map', offset: start, entries: readEntries() };
    const items: Node[] = [];
    while (!closes()) items.push(readChild(items.length));
    return { kind: 'list', offset: start, items };
  }

  function readChild(step: string | number): Node {
    path.push(step);
    const node = readNode();
    path.pop();
    return node;
  }

  function readEntries(): Map<string, Entry> {
    const entries = new Map<string, Entry>();
    const merged: [string, Entry][][] = [];
    while (!closes()) {
      const key = readNode();
      if (key.kind !== 'scalar') {
        return invalid(
          'A key must be text, not a map or a list.',
          'If this is a template such as {{ name }}, fill it in first.',
        );
      }
      const node = readChild(key.text);
      const first = entries.get(key.text);
      if (key.text === '<<' && text[key.offset] === '<') merged.push(entriesToMerge(node));
      else if (first) handlers.duplicate([...path, key.text], key.offset, first.keyOffset);
      else entries.set(key.text, { keyOffset: key.offset, node });
    }
    for (const pairs of merged) {
      for (const [key, entry] of pairs) if (!entries.has(key)) entries.set(key, entry);
    }
    return entries;
  }

  function entriesToMerge(node: Node): [string, Entry][] {
    return (node.kind === 'list' ? node.items : [node]).flatMap((source) =>
      source.kind === 'map'
        ? [...source.entries]
        : invalid('"<<" merges only maps.', 'Point it at the anchor of a map.'),
    );
  }

  function readAlias({ anchorStart, anchorEnd }: AliasEvent): Node {
    offset = anchorStart - 1;
    const node =
      anchors.get(text.slice(anchorStart, anchorEnd)) ??
      invalid(
        'This alias refers to an anchor that is not fully defined before it.',
        'Define the anchor earlier in the same document. Text that starts with "*" needs quotes.',
      );
    chargeForCopy(node, path.length);
    return node;
  }

  function chargeForCopy(node: Node, depth: number): void {
    added.values++;
    if (node.kind === 'scalar') added.characters += node.text.length;
    else if (depth >= MAX_DEPTH) handlers.refuse(tooDeep(offset));
    else if (node.kind === 'list') for (const item of node.items) chargeForCopy(item, depth + 1);
    else {
      for (const [key, entry] of node.entries) {
        added.characters += key.length;
        chargeForCopy(entry.node, depth + 1);
      }
    }
    if (added.values <= MAX_ALIAS_VALUES && added.characters <= MAX_ALIAS_CHARACTERS) return;
    handlers.refuse({
      code: 'yaml-alias-limit',
      message: 'Aliases expand to more than 250,000 values or 16 MiB of text.',
      hint: 'Look for aliases that refer to other aliases, or split the file.',
      offset,
    });
  }

  const roots: Node[] = [];
  while (next < events.length) {
    next++; // The start of a document.
    anchors.clear();
    while (!closes()) roots.push(readNode());
  }
  return roots;
}

/** Plain JSON, in which no two places share an object. */
export function toValue(node: Node): unknown {
  if (node.kind === 'scalar') return node.value;
  if (node.kind === 'list') return node.items.map(toValue);
  // Several times faster than `Object.fromEntries`, which shows on large CRDs.
  let object: Record<string, unknown> = {};
  node.entries.forEach((entry, key) => {
    const value = toValue(entry.node);
    // Assignment would take this key for the prototype.
    if (key === '__proto__') object = { ...object, [key]: value };
    else object[key] = value;
  });
  return object;
}

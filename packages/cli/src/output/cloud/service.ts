import type { ServiceDescription } from '@netloom/cloud-controller';
import type { BalancerPart } from '@netloom/core';
import {
  count,
  heading,
  indent,
  paragraphs,
  section,
  styled,
  table,
  type Line,
  type Span,
} from '../text.js';

/** So that a pool of a thousand members still fits the screen. The faulty ones come first. */
const MOST_ALIKE = 5;

export function formatDescription({
  service,
  parts,
  settings,
  nextPass,
  problems,
}: ServiceDescription): Line[] {
  const { namespace, name, ports, addresses } = service;
  return paragraphs([
    [
      [
        ...heading(`Service ${namespace}/${name}`),
        `: ports ${ports.join(', ')}; ${addresses.join(', ') || 'no address'}`,
      ],
      ...indent(table(rowsOf(parts, 0))),
    ],
    section(
      'Settings:',
      table(settings.map((one) => [one.name, one.value, styled('dim', one.origin)])),
    ),
    nextPass.length > 0
      ? section(
          'The next pass would:',
          nextPass.map((what) => [what]),
        )
      : [['The next pass would change nothing.']],
    section(
      'Problems:',
      problems.map((problem) => [styled('yellow', problem)]),
    ),
  ]);
}

function rowsOf(parts: readonly BalancerPart[], depth: number): Span[][] {
  const margin = '  '.repeat(depth);
  return [...new Set(parts.map(({ kind }) => kind))].flatMap((kind) => {
    const alike = parts.filter((part) => part.kind === kind);
    const isLong = alike.length > MOST_ALIKE + 1 && alike.every((part) => !part.parts?.length);
    const sorted = isLong
      ? alike.toSorted((a, b) => Number(b.isFaulty ?? 0) - Number(a.isFaulty ?? 0))
      : alike;
    const hidden = isLong ? sorted.slice(MOST_ALIKE) : [];
    const faulty = hidden.filter(({ isFaulty }) => isFaulty).length;
    return [
      ...sorted
        .slice(0, sorted.length - hidden.length)
        .flatMap(({ id = '', detail, state = '', isFaulty, parts: inner = [] }) => [
          [margin + kind, detail, isFaulty ? styled('red', state) : state, styled('dim', id)],
          ...rowsOf(inner, depth + 1),
        ]),
      ...(isLong
        ? [
            [
              margin,
              `and ${count(hidden.length, `more ${kind}`)}`,
              faulty > 0 ? `${faulty} faulty` : '',
            ],
          ]
        : []),
    ];
  });
}

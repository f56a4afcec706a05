import type { ObjectChange, ObjectRef } from '@netloom/addons';
import { listOf } from '../lists.js';
import { count, diffLine, indent, styled, type Line } from '../text.js';

type Field = ObjectChange['fields'][number];

const METADATA = /^metadata\.(labels|annotations)\b/;
const SCHEMA = /^spec\.versions\[[^\]]*\]\.(schema|additionalPrinterColumns)\b/;
/** Labels and annotations that Kubernetes or a cloud acts on. */
const SETTING =
  /pod-security\.kubernetes\.io\/|aggregate-to-|is-default-class|\/role-arn|inject-ca/;
/** The annotations of these kinds are their settings, apart from what installers note there. */
const ANNOTATED_KINDS = ['Service', 'Ingress'];
const BOOKKEEPING = /last-applied-configuration|meta\.helm\.sh\//;

export function isMetadata({ kind }: ObjectRef, path: string): boolean {
  const isSetting =
    ANNOTATED_KINDS.includes(kind) &&
    path.startsWith('metadata.annotations') &&
    !BOOKKEEPING.test(path);
  return METADATA.test(path) && !SETTING.test(path) && !isSetting;
}

export function isSchema({ kind }: ObjectRef, path: string): boolean {
  return kind === 'CustomResourceDefinition' && SCHEMA.test(path);
}

function fieldsWhere(
  changes: readonly ObjectChange[],
  test: (object: ObjectRef, path: string) => boolean,
): { objects: number; fields: (Field & { object: ObjectRef })[] } {
  const fields = changes.flatMap(({ object, fields }) =>
    fields.filter(({ path }) => test(object, path)).map((field) => ({ ...field, object })),
  );
  return { objects: new Set(fields.map(({ object }) => object)).size, fields };
}

function markOf({ before, after }: Field): string {
  if ((before === undefined) === (after === undefined)) return '~';
  return before === undefined ? '+' : '-';
}

export function sumUpMetadata(changes: readonly ObjectChange[]): Line[] {
  const { objects, fields } = fieldsWhere(changes, isMetadata);
  if (objects === 0) return [];
  const keyOf = (path: string): string =>
    path.replace(METADATA, '').replace(/^\.|^\["|"\]$/g, '') || path;
  const keys = new Set(fields.map((field) => markOf(field) + keyOf(field.path)));
  const title = `~ labels and annotations of ${count(objects, 'object')}: `;
  return [[styled('yellow', title), listOf([...keys])]];
}

/** Fields that go are named, since the server then drops their stored values. */
export function sumUpSchemas(changes: readonly ObjectChange[]): Line[] {
  const { objects, fields } = fieldsWhere(changes, isSchema);
  if (objects === 0) return [];
  // A property that comes or goes shows as each of its keywords, and has one `type`.
  const properties = (mark: string): string[] =>
    fields
      .filter((field) => markOf(field) === mark && /\.properties[.[].*\.type$/.test(field.path))
      .filter(({ path }) => !/\.(items|additionalProperties)\.type$/.test(path))
      .map(({ object, path }) => `${object.name} ${path.slice(0, -'.type'.length)}`);
  const [added, removed] = [properties('+'), properties('-')];
  const whole = new Set([...added, ...removed]);
  const isWithin = (name: string): boolean =>
    [...name.matchAll(/[.[]/g)].some(({ index }) => whole.has(name.slice(0, index)));
  const others = fields.filter(({ object, path }) => !isWithin(`${object.name} ${path}`));
  const texts = others.filter(({ path }) => path.endsWith('.description')).length;
  const parts = [
    added.length > 0 && `${count(added.length, 'field')} added`,
    removed.length > 0 && `${count(removed.length, 'field')} removed`,
    others.length > texts && `${count(others.length - texts, 'other rule')} changed`,
    texts > 0 && `${count(texts, 'description')} changed`,
  ];
  const gone = removed
    .filter((name) => !isWithin(name))
    .map((name) => name.replace(/\.\S* .*?openAPIV3Schema/, '').replaceAll('.properties', ''));
  return [
    [styled('yellow', `~ schemas of ${count(objects, 'CRD')}: `), parts.filter(Boolean).join(', ')],
    ...indent(gone.length > 0 ? [diffLine('-', listOf([...new Set(gone)]))] : [], 4),
  ];
}

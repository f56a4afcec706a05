import { isRecord, type InstanceId } from '@netloom/core/cloud';
import { parseJson } from '@netloom/io/json';
import { isUuid } from '../client/index.js';
import type { Device, LocalInstance } from './types.js';

export const DOCUMENT_PATH = 'openstack/latest/meta_data.json';
export const MAX_DOCUMENT_BYTES = 2 ** 20;

export interface MetadataDocument {
  readonly instance: LocalInstance;
  readonly devices: readonly Device[];
}

/** Keeps only the fields in use, and quotes nothing: the document may hold `admin_pass`. */
export function parseDocument(bytes: Buffer): MetadataDocument {
  if (bytes.length > MAX_DOCUMENT_BYTES) throw new Error('meta_data.json is larger than 1 MiB');
  const json = parseJson(bytes.toString());
  if (!isRecord(json)) throw new Error('meta_data.json is not a JSON object');
  const id = textOf(json.uuid)?.toLowerCase() as InstanceId | undefined;
  if (!id || !isUuid(id)) throw new Error('meta_data.json has no valid "uuid"');
  return {
    instance: { id, name: textOf(json.name), zone: textOf(json.availability_zone) },
    devices: Array.isArray(json.devices) ? json.devices.flatMap(toDevice) : [],
  };
}

function toDevice(item: unknown): Device[] {
  if (!isRecord(item) || typeof item.type !== 'string') return [];
  const [bus, address, serial] = [item.bus, item.address, item.serial].map(textOf);
  return [{ type: item.type, bus, address, serial }];
}

function textOf(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}

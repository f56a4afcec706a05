import { isNetloomError, type CloudWrite, type Diagnostic } from '@netloom/core';
import type { CallRecord } from './server.js';
import { describe } from './status.js';

const READS = /Get|List|Probe|Validate/;
const LEVEL_FOR_READS = 4;

/** Undefined for a call that is not worth a line at this level. */
export function callLine(record: CallRecord, level: number): string | undefined {
  const { method, subject, durationMs, error } = record;
  if (!error && READS.test(method) && level < LEVEL_FOR_READS) return undefined;
  const result = error ? `${error.code} ${JSON.stringify(error.message)}` : 'OK';
  const words = [method, subject && JSON.stringify(subject), `${Math.round(durationMs)}ms`, result];
  return words.filter(Boolean).join(' ');
}

/** With the fields of the cloud controller's line. */
export function writeLine({
  what,
  why,
  subject,
  method,
  url,
  status,
  requestId,
}: CloudWrite): string {
  const fields = Object.entries({
    msg: 'Cloud write',
    what,
    why,
    for: subject,
    method,
    url,
    status,
    requestId,
  });
  return fields
    .flatMap(([key, value]) => (value ? `${key}=${JSON.stringify(value)}` : []))
    .join(' ');
}

export function diagnosticLine({ location, severity, message, hint }: Diagnostic): string {
  const place = location && `${location.file}:${location.line}:`;
  return [place, `${severity}:`, message, hint].filter(Boolean).join(' ');
}

export function errorLines(error: unknown): string[] {
  const diagnostics = isNetloomError(error) ? error.diagnostics : [];
  return [...diagnostics.map(diagnosticLine), `error: ${describe(error)}`];
}

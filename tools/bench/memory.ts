/** A field of text in the form of `/proc/PID/status`, in MB of 2^20 bytes. */
export function memoryMb(status: string, field: 'VmRSS' | 'VmHWM'): number {
  const [, kilobytes] = new RegExp(`^${field}:\\s+(\\d+) kB$`, 'm').exec(status) ?? [];
  if (!kilobytes) throw new Error(`The program's ${field} is not known.`);
  return Number(kilobytes) / 1024;
}

// Loaded ahead of a program, to end its output with its peak memory. `maxRSS` would count the parent's.
import { readFileSync } from 'node:fs';

process.on('exit', () => {
  console.log(/^VmHWM:.*/m.exec(readFileSync('/proc/self/status', 'utf8'))?.[0]);
});

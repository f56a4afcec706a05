export { runController } from './run.js';
export type { ControllerOptions, LogEntry, LoopName, PlannedWrite } from './types.js';

export { runController } from './run.js';
export type { ControllerOptions, LogEntry, LoopName, PlannedWrite } from './model/options.js';
export { applyCloudCleanup, planCloudCleanup } from './inventory/cleanup.js';
export { describeCloudService, type ServiceDescription } from './inventory/describe.js';
export { listCloudResources, type CloudResource } from './inventory/list.js';

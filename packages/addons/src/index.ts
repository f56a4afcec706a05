export { applyPlan, checkApplicable } from './apply/apply.js';
export { planAndApply } from './apply/plan-and-apply.js';
export { importCluster } from './import/index.js';
export { openMigration } from './migration/access.js';
export { getInstalledNetwork } from './network.js';
export { planAddons, planRemoval, planRoll, planRollback } from './plan/planners.js';
export { checkSavedPlan } from './saved-plans/check.js';
export { readSavedPlan, type SavedPlan } from './saved-plans/format.js';
export { savePlan } from './saved-plans/save.js';
export { openSource } from './source/open.js';
export { getAnnotatedAddons, getHistory, getStatus } from './status.js';
export { labelNode } from './writes/nodes.js';
export type { Verifier } from './model/verifier.js';
export type {
  AddonPlan,
  AddonStatus,
  AnnotatedAddon,
  ApplyEvent,
  ApplyResult,
  Consent,
  HistoryEntry,
  Notice,
  ObjectChange,
  ObjectRef,
  Plan,
  Rollout,
  Status,
} from './model/types.js';

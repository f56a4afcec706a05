export { applyNodePlan } from './apply/apply.js';
export { planNode } from './plan/plan.js';
export type {
  ApplyNodeOptions,
  ComponentFlag,
  NodeChange,
  NodeEvent,
  NodePlan,
  NodeResult,
  PlanNodeOptions,
  SkippedWork,
} from './types.js';

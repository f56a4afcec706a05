export interface Size {
  readonly nodes: number;
  readonly services: number;
  /** Of each Service. A port has a pool. */
  readonly ports: number;
}

export const FULL: Size = { nodes: 1000, services: 100, ports: 1 };
export const TENTH: Size = { nodes: 100, services: 10, ports: 1 };
/** Servers that are not ours, for each node. */
export const FEW_OTHER_SERVERS = 0.01;
export const MANY_OTHER_SERVERS = 5;
export const CHURN_MINUTES = 10;

export { readContainer, type ContainerFacts } from './container.js';
export { envVars, type EnvSource, type EnvVar } from './env.js';
export { parseQuantity } from './quantity.js';
export { serviceAccountWithRoles, type AccessRule } from './rbac.js';
export { suggest } from '../options/suggest.js';
export { decodeText } from '../yaml/decode.js';
export type { YamlDocument } from '../yaml/parse.js';
export { parseYaml } from './yaml.js';

export { default } from '../../tsup.program.config.js';

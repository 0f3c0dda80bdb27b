export * from '../protocol/settings/gate-definition.js';

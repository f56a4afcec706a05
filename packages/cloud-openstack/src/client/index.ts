export { unlessAborted } from '@netloom/io/abort';
export { remembered } from '@netloom/io/memo';
export { listBy, mapConcurrently, systemClock, type Clock } from './async.js';
export { createClient, type Client, type ClientCall, type ClientOptions } from './client.js';
export { ApiError, ifAbsent, ifRefused, isAbsent, isRefusal } from './errors.js';
export type { Listing, Service, Write } from './service.js';
export { CINDER, NEUTRON, NOVA, OCTAVIA, type ServiceType } from './services.js';
export { isUuid, type Query } from './url.js';
export { explained } from './writes.js';

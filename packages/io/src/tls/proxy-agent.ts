// In a bundle, an `import()` of a CommonJS package gives only its default export.
export { HttpsProxyAgent } from 'https-proxy-agent';

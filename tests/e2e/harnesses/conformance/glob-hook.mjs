// The suite imports fs.globSync, which no server scenario calls. A built-in module cannot gain an
// export, so this hands the suite another "fs" that has one.
const FS_WITH_GLOB = `
  export * from 'node:fs';
  export function globSync() { throw new Error('fs.globSync needs Node 22'); }`;

export function resolve(specifier, context, next) {
  const fromSuite = context.parentURL?.includes('/@modelcontextprotocol/conformance/');
  if (specifier !== 'fs' || !fromSuite) return next(specifier, context);
  return { url: `data:text/javascript,${encodeURIComponent(FS_WITH_GLOB)}`, shortCircuit: true };
}

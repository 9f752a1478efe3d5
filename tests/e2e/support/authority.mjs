// An RFC 3161 authority on loopback. OpenSSL makes its certificates and its answers.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';

const SETTINGS = `[tsa]
default_tsa = ours
[ours]
serial = serial
signer_cert = signer.pem
signer_key = signer.key
signer_digest = sha256
default_policy = 1.2.3.4
digests = sha256
ess_cert_id_alg = sha256
`;
const NEW_KEY = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-days', '30'];

/**
 * `ca` is the file that an auditor trusts, and `requests` all that it was sent. Set `offset` to put
 * its clock ahead, and `fault` to make it hang, refuse, or answer with an earlier stamp.
 */
export async function startAuthority(box, name = 'Stamps') {
  const folder = box.folder(`authority-${name}`);
  const run = (program, ...args) => execFileSync(program, args, { cwd: folder, stdio: 'pipe' });
  run('openssl', 'req', '-x509', ...NEW_KEY, '-subj', `/CN=${name} root`, '-keyout', 'ca.key', '-out', 'ca.pem');
  run('openssl', 'req', '-x509', ...NEW_KEY, '-subj', `/CN=${name}`, '-keyout', 'signer.key', '-out', 'signer.pem',
    '-CA', 'ca.pem', '-CAkey', 'ca.key', '-addext', 'extendedKeyUsage=critical,timeStamping',
    '-addext', 'basicConstraints=critical,CA:FALSE');
  writeFileSync(join(folder, 'tsa.cnf'), SETTINGS);
  writeFileSync(join(folder, 'serial'), '01\n');

  const authority = { ca: join(folder, 'ca.pem'), requests: [], offset: '+0', fault: undefined };
  const server = createServer(async (request, reply) => {
    authority.requests.push(await buffer(request));
    if (authority.fault === 'hang') return;
    if (authority.fault === 'refuse') return void reply.writeHead(503).end();
    writeFileSync(join(folder, 'query'), authority.requests.at(authority.fault === 'repeat' ? 0 : -1));
    run('faketime', '-f', authority.offset, 'openssl', 'ts', '-reply', '-config', 'tsa.cnf', '-queryfile', 'query', '-out', 'reply');
    reply.writeHead(200, { 'content-type': 'application/timestamp-reply' }).end(readFileSync(join(folder, 'reply')));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  box.defer(() => server.close().closeAllConnections());
  authority.settings = (every) => `[stamp]\nurl = "http://127.0.0.1:${server.address().port}/"\nevery = "${every}"\n`;
  return authority;
}

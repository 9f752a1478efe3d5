// An operator, an account and a user for a test's NATS server, as the `nsc` tool would make them.
import { generateKeyPairSync, sign } from 'node:crypto';

const PREFIX = { operator: 14 << 3, account: 0, user: 20 << 3, seed: 18 << 3 };

/** The bytes and their CRC-16, in base 32. */
function encodeKey(...bytes) {
  let crc = 0;
  for (const byte of bytes) {
    crc ^= byte << 8;
    for (let bit = 0; bit < 8; bit++) crc = ((crc << 1) ^ (crc & 0x8000 ? 0x1021 : 0)) & 0xffff;
  }
  const bits = [...bytes, crc & 0xff, crc >> 8].map((byte) => byte.toString(2).padStart(8, '0'));
  const letterOf = (five) => 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567'[parseInt(five.padEnd(5, '0'), 2)];
  return bits.join('').match(/.{1,5}/g).map(letterOf).join('');
}

function newIdentity(type) {
  const { privateKey } = generateKeyPairSync('ed25519');
  const { x, d } = privateKey.export({ format: 'jwk' });
  const prefix = PREFIX[type];
  return {
    type,
    privateKey,
    id: encodeKey(prefix, ...Buffer.from(x, 'base64url')),
    seed: encodeKey(PREFIX.seed | (prefix >> 5), (prefix & 31) << 3, ...Buffer.from(d, 'base64url')),
  };
}

function jwt(issuer, subject, claims) {
  const nats = { ...claims, type: subject.type, version: 2 };
  const parts = [{ typ: 'JWT', alg: 'ed25519-nkey' }, { iss: issuer.id, sub: subject.id, nats }];
  const text = parts.map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.');
  return `${text}.${sign(null, Buffer.from(text), issuer.privateKey).toString('base64url')}`;
}

/** `settings` is for the server's configuration, and `credentials` is a user's file. */
export function newAuthority() {
  const [operator, system, account, user] = ['operator', 'account', 'account', 'user'].map(newIdentity);
  const unlimited = { subs: -1, data: -1, payload: -1 };
  const limits = { ...unlimited, conn: -1, disk_storage: -1, streams: -1 };
  return {
    settings: `
      operator: "${jwt(operator, operator)}"
      system_account: ${system.id}
      resolver: MEMORY
      resolver_preload {
        ${system.id}: "${jwt(operator, system)}"
        ${account.id}: "${jwt(operator, account, { limits })}"
      }`,
    credentials: [
      '-----BEGIN NATS USER JWT-----', jwt(account, user, unlimited), '------END NATS USER JWT------',
      '-----BEGIN USER NKEY SEED-----', user.seed, '------END USER NKEY SEED------', '',
    ].join('\n'),
  };
}

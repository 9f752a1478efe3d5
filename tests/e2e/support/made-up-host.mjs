// A host that exists only as the batches that a test signs for it, written from docs/fleet.md.
import { createHash, generateKeyPairSync, randomBytes, sign } from 'node:crypto';

const sha256 = (...parts) =>
  parts.reduce((hash, part) => hash.update(part), createHash('sha256')).digest();

function rootOf(lines) {
  if (lines.length === 1) return sha256('\x00', lines[0]);
  const split = 2 ** (Math.ceil(Math.log2(lines.length)) - 1);
  return sha256('\x01', rootOf(lines.slice(0, split)), rootOf(lines.slice(split)));
}

export class MadeUpHost {
  lines = [];
  #privateKey;
  #id;

  /** All its events are stamped `time`. */
  constructor(name, time = new Date()) {
    const { publicKey, privateKey } = generateKeyPairSync('ed25519');
    const raw = Buffer.from(publicKey.export({ format: 'jwk' }).x, 'base64url');
    const typed = Buffer.concat([Buffer.of(1), raw]);
    this.name = name;
    this.time = time.toISOString();
    this.origin = `rollcall/made-up/${randomBytes(8).toString('hex')}`;
    this.#privateKey = privateKey;
    this.#id = sha256(this.origin, '\n', typed).subarray(0, 4);
    this.key = `${this.origin}+${this.#id.toString('hex')}+${typed.toString('base64')}`;
  }

  write(type, instance_id, data = {}) {
    const event = { seq: this.lines.length + 1, time: this.time, type, instance_id, data };
    this.lines.push(JSON.stringify(event));
  }

  /** The message for events `first` to `last`. */
  batch(first, last = this.lines.length) {
    const text = `${this.origin}\n${last}\n${rootOf(this.lines.slice(0, last)).toString('base64')}\n`;
    const signature = Buffer.concat([this.#id, sign(null, Buffer.from(text), this.#privateKey)]);
    const head = `${text}\n— ${this.origin} ${signature.toString('base64')}\n`;
    const header = { format: 1, host: this.name, key: this.key, first_seq: first, head };
    return [JSON.stringify(header), ...this.lines.slice(first - 1, last), ''].join('\n');
  }
}

import { createPrivateKey, X509Certificate, type KeyObject } from 'node:crypto';
import { NetloomError } from '@netloom/core';
import type { PlanNodeOptions } from '../model/index.js';

export interface Authority {
  /** Every certificate of the CA's file, and nothing else that the file held. */
  readonly bundle: string;
  readonly certificate: X509Certificate;
  readonly key: KeyObject;
}

export function readAuthority(ca: NonNullable<PlanNodeOptions['ca']>, now: Date): Authority {
  const refuse = (message: string): NetloomError =>
    new NetloomError('invalid-ca', message, {
      hint: "Give the cluster's CA in PEM with --ca-cert, and its unencrypted key with --ca-key.",
    });
  const certificates = certificatesIn(ca.certificate);
  if (certificates.length === 0) throw refuse("The CA's certificate cannot be read.");
  const key = keyIn(ca.key);
  if (!key) throw refuse("The CA's key cannot be read.");
  const own = certificates.filter((candidate) => candidate.checkPrivateKey(key));
  if (own.length === 0) throw refuse("The CA's key does not belong to its certificate.");
  const certificate = own.find((candidate) => endOf(candidate) > now);
  if (!certificate) throw refuse("The CA's certificate has expired.");
  if (!certificate.ca)
    throw refuse("The CA's certificate is not allowed to sign other certificates.");
  return { bundle: certificates.map(String).join(''), certificate, key };
}

/** Empty if any is damaged. */
export function certificatesIn(pem = ''): X509Certificate[] {
  const blocks = pem.match(/-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g) ?? [];
  try {
    return blocks.map((block) => new X509Certificate(block));
  } catch {
    return [];
  }
}

export function keyIn(pem = ''): KeyObject | undefined {
  try {
    // Without a passphrase, OpenSSL could ask the terminal for one.
    return createPrivateKey({ key: pem, passphrase: '' });
  } catch {
    return undefined;
  }
}

export function endOf(certificate: X509Certificate): Date {
  return new Date(certificate.validTo);
}

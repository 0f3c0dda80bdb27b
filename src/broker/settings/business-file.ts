import { existsSync, realpathSync } from 'node:fs';
import type { z } from 'zod';
import { type Home, shipped } from '../../protocol/home.js';
import { Refusal } from '../../protocol/refusal.js';
import { putInPlace, writeDraft } from '../../protocol/replace-file.js';
import { type Business, type businessFile, parseBusiness } from './business.js';
import { parseJson, readText } from './json-file.js';
import { parseRoles, readRoleTexts } from './roles.js';

/** The file as its owner wrote it, with no defaults filled in. */
export type WrittenBusiness = z.input<typeof businessFile>;

export interface BusinessTexts {
  business: string;
  /** The home's own role files. */
  roles: Record<string, string>;
}

export function readBusinessTexts(home: Home): BusinessTexts {
  return { business: readText(home.business), roles: readRoleTexts(home.roles) };
}

export function businessFrom({ business, roles }: BusinessTexts): Business {
  const allRoles = parseRoles({ ...readRoleTexts(shipped('roles')), ...roles });
  return parseBusiness(parseJson(business, 'business.json'), allRoles);
}

export function requireHome(home: Home): void {
  if (!existsSync(home.business)) throw new Refusal('home-invalid', `There is no business.json in ${home.root}.`);
}

export function readBusiness(home: Home): Business {
  requireHome(home);
  return businessFrom(readBusinessTexts(home));
}

export function businessText(written: WrittenBusiness): string {
  return `${JSON.stringify(written, null, 2)}\n`;
}

/** Edits the file as it is on disk now, so that no hand edit is lost. A file that fails a check is left alone. */
export function editBusiness(home: Home, edit: (written: WrittenBusiness) => void): void {
  const texts = readBusinessTexts(home);
  businessFrom(texts);
  const written = JSON.parse(texts.business) as WrittenBusiness;
  edit(written);
  const business = businessText(written);
  businessFrom({ ...texts, business });

  const file = realpathSync(home.business);
  writeDraft(`${file}.new`, business, 0o600);
  if (readText(file) !== texts.business) return editBusiness(home, edit);
  putInPlace(`${file}.new`, file);
}

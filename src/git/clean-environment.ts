import type { TreeId } from '../protocol/ids.js';

export const EMPTY_TREE = '4b825dc642cb6eb9a060e54bf8d69288fbee4904' as TreeId;

/** Nothing of the user's or the system's git set-up reaches a command that the service runs. */
export const CLEAN_ENV = {
  LC_ALL: 'C',
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_ATTR_NOSYSTEM: '1',
  GIT_ATTR_SOURCE: EMPTY_TREE,
  GIT_NO_REPLACE_OBJECTS: '1',
  GIT_GRAFT_FILE: '/dev/null/none',
  GIT_LITERAL_PATHSPECS: '1',
  GIT_TERMINAL_PROMPT: '0',
  // Refs are read and synced as files. This outranks git's settings and its default, and a git before 2.45 knows no other.
  GIT_DEFAULT_REF_FORMAT: 'files',
  GIT_DEFAULT_HASH: 'sha1',
};

/** A clone names its own folder. Its source may use SHA-256, and git would fail there on the empty tree's SHA-1. */
export const FOR_CLONING = { GIT_DIR: undefined, GIT_ATTR_SOURCE: undefined };

export const CLEAN_CONFIG = {
  'core.hooksPath': '/dev/null',
  'core.attributesFile': '/dev/null',
  'core.fsync': 'objects,reference',
  'core.fsyncMethod': 'fsync',
  // Maintenance holds these locks for a moment while it packs refs, and a busy machine can stretch that moment.
  'core.filesRefLockTimeout': '1000',
  'core.packedRefsTimeout': '10000',
  'core.quotePath': 'false',
  'submodule.recurse': 'false',
  'fetch.recurseSubmodules': 'false',
  'gc.auto': '0',
  'maintenance.auto': 'false',
};

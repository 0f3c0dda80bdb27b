interface Code {
  status: number;
  meaning: string;
  next: string;
}

const code = (status: number, meaning: string, next: string): Code => ({ status, meaning, next });

/** Every refusal code, with its HTTP status and the next step that applies when a refusal names no better one. */
export const REFUSAL_CODES = {
  'invalid-request': code(400, 'The input is malformed or makes no sense here', 'Correct it and try again.'),
  'invalid-business': code(
    400,
    'The business file or a role file fails a check',
    'Mend it, then run: landgate validate',
  ),
  'invalid-token': code(
    401,
    'The token is missing, unknown or revoked',
    'Ask a person for: landgate token create INSTANCE',
  ),
  'foreign-host': code(
    403,
    'A browser reached the service by a host name that it does not know',
    'Use its IP address or localhost, or start it with: landgate serve --public-url URL',
  ),
  'cross-site': code(403, 'A page of another site made the request', 'Open the console with: landgate console'),
  'not-found': code(404, 'Nothing has that name or id', 'Check the spelling.'),
  'already-exists': code(409, 'The name is taken', 'Choose another name.'),
  'limit-exceeded': code(413, 'The input is past a stated limit', 'Send less at a time.'),
  'idempotency-conflict': code(409, 'The Idempotency-Key was used for another request', 'Use a new key.'),
  'disk-full': code(409, 'The disk that holds the home folder is full', 'Free some space and try again.'),
  'home-in-use': code(409, 'Another service holds the home folder', 'Stop that service, or use another --home.'),
  'home-invalid': code(
    409,
    'The folder is not a home that this version can open',
    'Check --home, or run: landgate init',
  ),
  'project-unavailable': code(
    409,
    "The project's repository is damaged or missing, so the project is out of service",
    'A person runs: landgate doctor',
  ),
  'project-busy': code(
    409,
    "The project's lock, or git, did not answer before its deadline",
    'Try again. If it goes on, a person runs: landgate doctor',
  ),
  'too-many-failures': code(
    429,
    'The address has sent too many unknown tokens; valid ones still work',
    'Check the token, and try again in a minute.',
  ),
  'verify-failed': code(
    409,
    'The trail, the record or a protected branch holds something unexplained',
    'Find out who has written to the home folder. An intact backup can be restored.',
  ),
  'signing-failed': code(
    409,
    'Landings are to be signed, and the key cannot be used',
    'A person runs: landgate signing on',
  ),

  'people-only': code(403, 'Only a person may do this', 'Ask a person.'),
  'admin-only': code(
    403,
    'Only an administrator may do this',
    'Ask an administrator. See who they are: landgate instance list',
  ),
  'field-writer': code(403, 'Only a pm or a person writes this task field', 'Send a message to a pm.'),
  'not-owner': code(403, 'The branch, task or landing belongs to another instance', 'Use a branch of your own.'),
  'message-refused': code(403, 'Messaging lists part sender and recipient', 'Write to someone on your lists.'),

  'invalid-domain': code(400, 'The domain is not technical or delivery', 'Raise again with one of the two.'),
  'invalid-options': code(400, 'A raise needs two or more options with distinct keys', 'Correct them and raise again.'),
  'invalid-recommendation': code(
    400,
    'The recommendation is not exactly one option key',
    'Give the key alone, and put the reason in the question.',
  ),
  'invalid-approval-choice': code(
    400,
    'approvalChoice is not an option key, or not yes for a merge',
    'Offer an option whose key is the approvalChoice.',
  ),
  'invalid-spec-citation': code(
    400,
    "The citation is incomplete or does not name the project's spec",
    'Cite project, spec_path and spec_commit as read_spec gives them.',
  ),
  'spec-unconfirmed': code(409, 'No person has confirmed the current spec', 'Raise without a citation, and say so.'),
  'stale-spec': code(409, 'The spec has changed since the cited commit', 'Read the spec again and cite its commit.'),
  'decision-route-refused': code(403, 'Messaging lists part raiser and arbiter', 'Ask a person to mend the lists.'),
  'decision-exists': code(409, 'Another instance has a live merge decision for the candidate', 'Leave it to them.'),
  'not-arbiter': code(403, "The decision is not the caller's to resolve or revoke", 'Ask its arbiter or a person.'),
  'decision-resolved': code(409, 'The decision is no longer open', 'Read it with: landgate decision show DECISION'),

  'decision-required': code(
    403,
    'The action needs an approved decision',
    'Raise one: landgate decision raise ACTION TARGET',
  ),
  'decision-mismatch': code(
    403,
    'The decision is for another raiser, action or target',
    'Raise one of your own for this.',
  ),
  'decision-consumed': code(409, 'The decision was used; for a merge, the work has landed', 'Nothing is left to do.'),
  'task-closed': code(409, 'The task has landed or was closed', 'Submit the work as a new task.'),
  'candidate-changed': code(409, 'The task has a newer round', 'Read the latest round and act on that.'),
  'decision-revoked': code(409, 'The decision was revoked', 'Deal with the reason, then raise again.'),
  'decision-not-approved': code(409, 'The decision is open, refused or void', 'Wait for it, or raise again.'),
  'role-cannot-land': code(
    403,
    'The caller has no git.merge.protected grant',
    'Leave the landing to a merge-gate instance.',
  ),
  'self-approval': code(403, 'The resolver is an author of the work', 'Have someone who is not an author resolve it.'),
  'person-required': code(
    403,
    'The change touches peoplePaths and no person resolved it, or the rule that approved it no longer holds',
    'Raise again; it goes to people.',
  ),
  'review-changes': code(
    409,
    'A reviewer has asked for changes',
    "Get that reviewer's approval, or a person's dismissal.",
  ),
  'review-missing': code(409, 'A review rule is not met', 'Get the missing approval, then try again.'),
  'base-not-landed': code(409, 'The candidate is stacked on work that has not landed', 'Land that work first.'),
  'task-held': code(
    409,
    'The task is on hold',
    'Land again once the hold has ended. The task says why it is held, and whom it waits on.',
  ),
  'branch-drifted': code(
    409,
    'The branch is not where the record left it',
    'A person runs: landgate reconcile PROJECT BRANCH',
  ),
  'not-protected': code(409, 'The branch is not a protected branch of the project', 'Aim the work at one that is.'),

  'merge-conflict': code(
    409,
    'The change conflicts with the tip',
    'Merge the tip, mend the conflicts and submit again.',
  ),
  'merge-failed': code(409, 'Git could not make the merge', 'A person runs: landgate doctor'),
  'nothing-to-land': code(409, 'The tree would not change', 'Commit a change, or close the task.'),
  'submodule-refused': code(409, 'A tree holds a submodule', 'Remove the gitlink from every new commit.'),
  'gate-failed': code(409, 'A gate step failed', 'Read the log, mend the change and submit again.'),
  'gate-timeout': code(
    409,
    'The gate ran past its time limit',
    'Read the log; mend the change or raise timeoutSeconds.',
  ),
  'gate-unavailable': code(409, 'The gate could not be run', 'A person runs: landgate doctor'),
  'gate-run-closed': code(409, 'The gate run takes no more reports', 'Stop work on it; nothing was changed.'),
  'gate-run-claimed': code(409, 'Another worker holds the gate run', 'Leave it to that worker.'),
  'report-mismatch': code(409, 'The report does not fit the gate run', 'Compare it with: landgate gate show RUN'),
  'not-reporter': code(403, "The gate's reporters do not include the caller", 'Use the token of a runner.'),
  'landing-cancelled': code(409, 'The landing was cancelled', 'Land again when it is wanted; the decision is unspent.'),
  'ref-update-failed': code(
    409,
    'Git could not move the branch',
    'Mend the cause and land again; the decision is unspent.',
  ),

  'self-review': code(403, 'The caller is an author of the work', 'Leave the verdict to someone else.'),
  'task-required': code(409, 'The project takes work only for an existing task', 'Submit with --task.'),
  'already-submitted': code(409, 'The commit is the candidate of another open task', 'Continue that task.'),
  'ambiguous-base': code(
    409,
    'The commit has no single base',
    'Once what it is stacked on has landed, merge the tip and submit again.',
  ),
  'invalid-packet': code(400, "A packet's patch, base and manifest disagree", 'Build the packet again.'),

  'protected-branch': code(
    403,
    'Only a landing moves this branch',
    'Push a branch of your own, then run: landgate submit',
  ),
  'reserved-ref': code(403, 'The ref name or namespace cannot be pushed', 'Push to a plainly named branch.'),
  'tag-immutable': code(
    403,
    'A push never moves or deletes a tag, or brings back one that was removed',
    'Push a new tag.',
  ),
  'invalid-object': code(400, 'The push holds a malformed or unsafe object', 'Rewrite the commits that hold it.'),
  'direct-push': code(
    403,
    'The repository was written to without the service',
    'Push to the remote that the hook names.',
  ),
  'import-failed': code(409, 'The source repository could not be imported', 'Check the path or URL.'),
  'upstream-failed': code(409, 'The forge could not be reached, or said no', 'Check its URL and token, and try again.'),
  'workspace-dirty': code(409, 'The workspace has changes that would be lost', 'Commit, stash or remove them first.'),

  'instance-running': code(409, 'The instance already has a run', 'Wait for that run, or end it.'),
  'run-ended': code(401, 'The run that held this token has ended', 'Stop; a new run gets a new token.'),
  'not-holder': code(401, 'A newer run holds the instance', 'Stop; the newer run carries on.'),
  'launch-revoked': code(403, 'A person has switched launching off', 'Ask a person to switch it on.'),
} as const satisfies Record<string, Code>;

export type RefusalCode = keyof typeof REFUSAL_CODES;

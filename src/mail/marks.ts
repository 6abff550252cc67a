// Pitwall marks what it sends, so that a job which watches the same account does not take it and answer for ever.

/** Its value is `notice`, or `sent` on a message of the tools Send and Draft. */
export const MARK_HEADER = "X-Pitwall";

/** A notice's Message-ID starts with this, so a bounce or an out-of-office reply that quotes the id is known too. */
export const NOTICE_ID = "pitwall-notice.";

export const CODE_SECONDS = 120;
export const CONSENT_SECONDS = 600;
/** Our own record of a grant ends it, once it has gone unused for the life of a refresh token. */
export const GRANT_SECONDS: number = 100 * 365 * 86_400;

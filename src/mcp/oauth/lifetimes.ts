export const CODE_SECONDS = 120;
export const CONSENT_SECONDS = 600;
/** In effect, never. Our own `auth_grants` row ends a grant that goes unused for a refresh token's lifetime. */
export const GRANT_SECONDS: number = 100 * 365 * 86_400;

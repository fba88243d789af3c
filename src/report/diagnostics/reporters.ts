export const REPORTERS = ['pretty', 'json', 'github', 'sarif'] as const
export type Reporter = (typeof REPORTERS)[number]

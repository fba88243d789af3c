declare const PACKAGE_VERSION: string

/** Filled in by the bundler. */
export const VERSION: string = PACKAGE_VERSION

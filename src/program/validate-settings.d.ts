/** Generated from `SETTINGS_SCHEMA` by scripts/settings-schema.js. */
declare module '#validate-settings' {
  export const validate: import('ajv').ValidateFunction
}

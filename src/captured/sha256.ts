/** `node:crypto` is slow to load, so it waits for the first use. */
export function sha256(text: string): string {
  return process.getBuiltinModule('node:crypto').hash('sha256', text)
}

/** The sum is kept, since V8 drops a read whose result nothing uses. */
export let sum = 0

/** Makes V8 finish any concatenation that it had put off, as sending the text would. */
export function read(text) {
  sum ^= text.charCodeAt(text.length >> 1)
  return text
}

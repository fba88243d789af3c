/** Remembers a function of an object that never changes, for as long as that object lives. */
export function memo<Key extends object, Result>(compute: (key: Key) => Result): (key: Key) => Result {
  const results = new WeakMap<Key, Result>()
  return key => {
    let result = results.get(key)
    if (result === undefined) results.set(key, (result = compute(key)))
    return result
  }
}

const MOST_TEXTS = 1000

/** Remembers a function of a short text. Input may hold any number of them, so it starts again once it is full. */
export function memoByText<Result>(compute: (text: string) => Result): (text: string) => Result {
  const results = new Map<string, Result>()
  return text => {
    if (!results.has(text)) {
      if (results.size >= MOST_TEXTS) results.clear()
      results.set(text, compute(text))
    }
    return results.get(text)!
  }
}

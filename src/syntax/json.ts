export type JsonPath = readonly (string | number)[]

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

/** Undefined for text that is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

/**
 * An object whose keys keep the given order. JavaScript lists keys such as "404" first, which would
 * reorder a schema, so only an object that this would affect is wrapped in a proxy.
 */
export function orderedObject(entries: readonly (readonly [string, unknown])[]): Record<string, unknown> {
  const object: Record<string, unknown> = Object.fromEntries(entries)
  if (Object.keys(object).every((key, index) => key === entries[index]![0])) return object
  const order = entries.map(([key]) => key)
  return new Proxy(object, {
    ownKeys: target => [
      ...new Set([...order.filter(key => Object.hasOwn(target, key)), ...Reflect.ownKeys(target)]),
    ],
  })
}

/** A deep copy of JSON data that keeps its key order, which `structuredClone` cannot do for a proxy. */
export function cloneJson<T>(value: T): T {
  if (typeof value !== 'object' || value === null) return value
  if (Array.isArray(value)) return value.map(cloneJson) as T
  const copy: Record<string, unknown> = {}
  let isOdd = false
  for (const key in value) {
    const inner = cloneJson(value[key])
    // Every request copies its tools' schemas, and a store by name is much faster than one by key.
    if (key === 'type') copy.type = inner
    else if (key === 'description') copy.description = inner
    else if (key === 'properties') copy.properties = inner
    else if (key === 'required') copy.required = inner
    else if (key === '__proto__')
      isOdd = !!Object.defineProperty(copy, key, { value: inner, enumerable: true })
    else {
      copy[key] = inner
      isOdd ||= key.charCodeAt(0) <= 57
    }
  }
  return (isOdd ? orderedObject(Object.keys(value).map(key => [key, copy[key]])) : copy) as T
}

/** `tools[2].input_schema`, as people write a path. */
export function formatPath(path: JsonPath): string {
  const step = (key: string | number): string =>
    typeof key === 'string' && /^[A-Za-z_$][\w$]*$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`
  return path.map(step).join('').replace(/^\./, '')
}

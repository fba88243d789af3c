export type JsonPath = readonly (string | number)[]

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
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
  const source = value as Record<string, unknown>
  const keys = Object.keys(source)
  const copy: Record<string, unknown> = {}
  for (const key of keys) {
    if (key.charCodeAt(0) <= 57 || key === '__proto__') {
      return orderedObject(
        keys.map(name => [name, Object.hasOwn(copy, name) ? copy[name] : cloneJson(source[name])]),
      ) as T
    }
    copy[key] = cloneJson(source[key])
  }
  return copy as T
}

/** `tools[2].input_schema`, as people write a path. */
export function formatPath(path: JsonPath): string {
  const step = (key: string | number): string =>
    typeof key === 'string' && /^[A-Za-z_$][\w$]*$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`
  return path.map(step).join('').replace(/^\./, '')
}

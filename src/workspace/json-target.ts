// A target that is JSON: a saved build or a captured request.
import type { Rendered } from '../evaluate/rendered.js'
import type { Overrides } from '../program/overrides.js'
import { attempt, fail, type Diagnostic } from '../syntax/diagnostic.js'
import { JsonFile } from '../syntax/json-file.js'
import { isRecord } from '../syntax/json.js'
import type { Source } from '../syntax/source.js'

export const JSON_EXTENSION = /\.(json[cl]?|ndjson)$/i

/** A log or a pipe may hold a request, or a saved build, under any name. Read as prose, it would give false figures. */
export async function holdsJson(source: Source): Promise<boolean> {
  if (JSON_EXTENSION.test(source.file)) return true
  const value = /^\s*\{/.test(source.text) ? attempt([], () => new JsonFile(source).value) : undefined
  if (!isRecord(value)) return false
  return 'formatVersion' in value || !!(await import('../providers/captured.js')).readRequest(value)
}

export async function readJsonTarget(
  json: JsonFile,
  overrides: Overrides,
  problems: Diagnostic[],
): Promise<Rendered> {
  if (overrides.maxTokens !== undefined)
    fail('usage', '--max-tokens needs a folder or a text file, not JSON.')
  if (isRecord(json.value) && 'formatVersion' in json.value) {
    return (await import('../captured/saved-build.js')).readSavedBuild(json, overrides, problems)
  }
  const request = (await import('../providers/captured.js')).readRequest(json.value)
  if (request) return (await import('../captured/request.js')).compileRequest(json, request, overrides)
  const message =
    'This JSON is neither a saved build nor the body of a provider request. ' +
    'If a log wraps the request, save the body alone; for a tools or settings file, name its folder.'
  return fail('unknown-json', message, json.source.file)
}

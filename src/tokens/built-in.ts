import { vocabularyOf } from '#vocabularies'
import { memoByText } from '../syntax/memo.js'
import { counterOver } from './vocabulary.js'

/** Loads only the vocabulary that is named, but a bundle that reaches this function holds them all. */
export const builtInCounter = /* @__PURE__ */ memoByText(name => counterOver(name, vocabularyOf(name)))

import { compile } from '../alternatives/compile.js'
import { tokenize } from '../alternatives/tokenizer.js'

export const STEPS = {
  async whole({ folder }) {
    const text = await compile(folder)
    return () => tokenize(text)
  },
}

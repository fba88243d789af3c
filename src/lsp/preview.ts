import type { Connection } from 'vscode-languageserver'
import { hasErrors, PromptError } from '../syntax/diagnostic.js'
import { previewText } from './figures.js'
import type { Project } from './project.js'

/** In ms. A preview waits this long after a load, so that it never holds up diagnostics. */
const DELAY = 50

/** The one scope whose prompt the editor shows. It is sent again whenever it changes. */
export class Preview {
  #shown: { project: Project; scope: string; text?: string } | undefined
  #timer: NodeJS.Timeout | undefined

  constructor(private readonly connection: Connection) {}

  show(project: Project, scope: string): Promise<string | undefined> {
    this.#shown = { project, scope }
    return this.#send(true)
  }

  close(): void {
    this.#shown = undefined
  }

  refresh(): void {
    clearTimeout(this.#timer)
    if (!this.#shown) return
    this.#timer = setTimeout(
      () => this.#send(false).catch(error => this.connection.console.error(String(error))),
      DELAY,
    )
  }

  async #send(reveal: boolean): Promise<string | undefined> {
    const shown = this.#shown
    if (!shown) return undefined
    const { target, diagnostics = [] } = (await shown.project.snapshot()) ?? {}
    let text = `<!-- The scope "${shown.scope}" cannot be rendered just now. -->\n`
    try {
      if (target) text = await previewText(target, shown.scope, hasErrors(diagnostics))
    } catch (thrown) {
      if (!(thrown instanceof PromptError)) throw thrown
    }
    if (shown === this.#shown && shown.text !== (shown.text = text))
      await this.connection.sendNotification('dsh-prompt/preview', { scope: shown.scope, text, reveal })
    return text
  }
}

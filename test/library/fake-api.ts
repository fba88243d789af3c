import { once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { onTestFinished } from 'vitest'

/** A loopback server that keeps each JSON body and answers with `reply(bodies)`, or else refuses with a 400. */
export async function fakeApi(reply) {
  const bodies = []
  const server = createServer(async (request, response) => {
    bodies.push(await json(request))
    const answer = reply(bodies)
    response.writeHead(answer ? 200 : 400, { 'content-type': 'application/json', connection: 'close' })
    response.end(JSON.stringify(answer ?? { error: { message: 'Received.' } }))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close())
  return { url: `http://127.0.0.1:${server.address().port}`, bodies }
}

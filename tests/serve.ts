import { extname, join } from "node:path";

const TYPES: Record<string, string> = {
  ".ts": "application/typescript",
  ".js": "text/javascript",
  ".json": "application/json",
  ".html": "text/html",
};

/** Serves `directory` on loopback until it is disposed of. A `port` of 0 selects a free one. */
export function serveDirectory(
  directory: string,
  port = 0,
): AsyncDisposable & { host: string; origin: string } {
  const server = Deno.serve({ hostname: "127.0.0.1", port, onListen() {} }, ({ url }) => {
    const { pathname } = new URL(url), type = TYPES[extname(pathname)] ?? "application/octet-stream";
    return Deno.readFile(join(directory, pathname)).then(
      (body) => new Response(body, { headers: { "content-type": type } }),
      () => new Response(null, { status: 404 }),
    );
  });
  const host = `127.0.0.1:${server.addr.port}`;
  return { host, origin: `http://${host}`, [Symbol.asyncDispose]: () => server.shutdown() };
}

/** Serves the clone on loopback, with the content types that an import by URL requires. */

import { fileURLToPath } from "node:url";
import { serveDirectory } from "../tests/serve.ts";

const { origin } = serveDirectory(fileURLToPath(new URL("..", import.meta.url)), 8000);
console.log(`Serving ${origin}/mod.ts`);

#!/usr/bin/env -S deno run -R --unstable-lazy-dynamic-imports
/** The command line. `deno run -R cli.ts --help` lists what it does. @module */

import { main } from "./lib/cli/main.ts";

await main();

/** The bundler, which builds the npm package and the HTML page's script. */

export { build, type Plugin } from "npm:esbuild@0.28.2";

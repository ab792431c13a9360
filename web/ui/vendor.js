// Copies the browser libraries pinned in package.json to where the Go binary embeds them.
import { copyFileSync } from "node:fs";

const files = {
  "cytoscape/dist/cytoscape.esm.min.mjs": "cytoscape.js",
  "cytoscape/LICENSE": "cytoscape.LICENSE",
  "idiomorph/dist/idiomorph.min.js": "idiomorph.js",
  "idiomorph/LICENSE": "idiomorph.LICENSE",
};

for (const [from, to] of Object.entries(files)) {
  copyFileSync(new URL(`../../node_modules/${from}`, import.meta.url), new URL(`static/vendor/${to}`, import.meta.url));
}

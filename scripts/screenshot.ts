/** Retakes docs/images/page.png, the screenshot of the HTML page in the README and the gallery. */

import { fileURLToPath } from "node:url";
import { buildResNet } from "../examples/gallery/models.ts";
import { infer, render } from "../mod.ts";
import { launchBrowser } from "../tests/browser/launch.ts";

const html = await render(infer(buildResNet()), {
  format: "html",
  title: "ResNet-18",
  omit: ["io"],
  example: { N: 1, H: 224, W: 300 },
});
const browser = await launchBrowser();
try {
  const page = await browser.newPage({ viewport: { width: 1280, height: 850 }, offline: true });
  await page.setContent(html);
  const row = page.locator("#tree [data-name=maxpool]");
  await row.locator(".select").click();
  await row.locator(".dim").last().click();
  await page.screenshot({ path: fileURLToPath(new URL("../docs/images/page.png", import.meta.url)) });
} finally {
  await browser.close();
}

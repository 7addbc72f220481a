/** Starts the Chromium that `CHROMIUM` names, or else the first one on the PATH. */

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import process from "node:process";
import { chromium } from "npm:playwright-core@1.66.1";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "chrome", "chrome.exe"];

export function launchBrowser() {
  const directories = (process.env.PATH ?? "").split(delimiter);
  const executablePath = process.env.CHROMIUM ??
    NAMES.flatMap((name) => directories.map((directory) => join(directory, name))).find((path) =>
      existsSync(path)
    );
  if (!executablePath) throw new Error("Cannot find Chromium: install it, or set CHROMIUM to its path");
  return chromium.launch({
    executablePath,
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--disable-background-networking",
      "--disable-component-update",
    ],
  });
}

/** Formats large numbers exactly and with a unit prefix. */

/** `1,814,073,344`. */
export const formatGrouped = (n: bigint): string => String(n).replace(/\B(?=(\d{3})+$)/g, ",");

function formatWithUnit(n: bigint, base: number, units: readonly string[]): string {
  let scaled = Number(n), unit: string | undefined;
  for (const next of units) if (scaled >= 999.5) [scaled, unit] = [scaled / base, next];
  return unit ? `${formatGrouped(n)} (${Number(scaled.toPrecision(3))} ${unit})` : formatGrouped(n);
}

/** `1,814,073,344 (1.81 G)`. */
export const formatAmount = (n: bigint): string => formatWithUnit(n, 1000, ["k", "M", "G", "T", "P"]);

/** `6,422,528 (6.13 MiB)`. */
export const formatBytes = (n: bigint): string =>
  formatWithUnit(n, 1024, ["KiB", "MiB", "GiB", "TiB", "PiB"]);

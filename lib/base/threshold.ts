/**
 * The least integer above `low` that satisfies a monotone `predicate`, which must hold at `high`. Thresholds
 * are mostly near `low`, so the search gallops before it bisects.
 */
export function findThreshold(low: number, high: number, predicate: (value: number) => boolean): number {
  for (let stride = 1; high - low > 1; stride *= 4) {
    const probe = low + Math.min(stride, Math.floor((high - low) / 2));
    if (predicate(probe)) high = probe;
    else low = probe;
  }
  return high;
}

/** Finds the repeated runs in a list. */

const MAX_PERIOD = 128;

/**
 * Splits `items` into runs, each as its repetitions: `a b c b c` is `[[a]]`, then `[[b, c], [b, c]]`.
 * Items with equal signatures are equal.
 */
export function findRepeats<T extends { readonly signature: number }>(items: readonly T[]): T[][][] {
  const keys = items.map(({ signature }) => signature);

  function findLongestRun(start: number): { period: number; count: number; saved: number } {
    let best = { period: 1, count: 1, saved: 0 };
    for (let period = 1; period <= MAX_PERIOD && start + 2 * period <= keys.length; period++) {
      let end = start + period;
      while (end < keys.length && keys[end] === keys[end - period]) end++;
      const count = Math.floor((end - start) / period), saved = (count - 1) * period;
      if (saved > best.saved) best = { period, count, saved };
    }
    return best;
  }

  const runs: T[][][] = [];
  for (let index = 0; index < items.length;) {
    const { period, count } = findLongestRun(index);
    runs.push(Array.from({ length: count }, () => items.slice(index, index += period)));
  }
  return runs;
}

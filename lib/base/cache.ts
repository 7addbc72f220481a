const DEFAULT_CAPACITY = 2048;

/**
 * Caches the results of `compute` by `getKey` of its argument, by default the argument itself. The cache is
 * cleared when it reaches `capacity` entries.
 */
export function memoizeByKey<A, R>(
  compute: (argument: A) => R,
  getKey: (argument: A) => unknown = (argument) => argument,
  capacity = DEFAULT_CAPACITY,
): (argument: A) => R {
  const results = new Map<unknown, R>();
  return (argument) => {
    const key = getKey(argument), cached = results.get(key);
    if (cached !== undefined || results.has(key)) return cached!;
    const result = compute(argument);
    if (results.size >= capacity) results.clear();
    results.set(key, result);
    return result;
  };
}

/** `memoizeByKey` by identity and without eviction, for a cache that lives as long as one computation. */
export const memoizeUnbounded = <A, R>(compute: (argument: A) => R): (argument: A) => R =>
  memoizeByKey(compute, undefined, Infinity);

/** Caches the result of `compute` for the lifetime of each argument. */
export function memoizeWeakly<A extends object, R>(compute: (argument: A) => R): (argument: A) => R {
  const results = new WeakMap<A, R>();
  return (argument) => results.getOrInsertComputed(argument, compute);
}

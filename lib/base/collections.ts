/** Helpers for records and lists. */

/** `record` with `map` applied to each value. */
export const mapValues = <A, B>(
  record: Readonly<Record<string, A>>,
  map: (value: A, key: string) => B,
): Record<string, B> =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value, key)]));

/** The integers from 0 to `count - 1`. */
export const listIndices = (count: number): number[] => Array.from({ length: count }, (_, index) => index);

/** The first item with each key, in order. */
export const removeDuplicates = <T>(items: readonly T[], getKey: (item: T) => unknown): T[] => {
  const seen = new Set<unknown>();
  return items.filter((item) => seen.size < seen.add(getKey(item)).size);
};

/** A map by name, from entries that each list their names, separated by whitespace. */
export const indexByNames = <T>(entries: readonly (readonly [names: string, value: T])[]): Map<string, T> =>
  new Map(entries.flatMap(([names, value]) => names.split(/\s+/).map((name) => [name, value] as const)));

/** Interprets the instructions of `bytecode.ts`. A value is a bigint, a boolean, or null if it is unknown. */

const floorDivide = (n, d) => n / d - (n % d !== 0n && n < 0n !== d < 0n ? 1n : 0n);

const OPERATIONS = {
  sum: (offset, ...terms) => terms.reduce((a, b) => a + b, BigInt(offset)),
  product: (coefficient, ...factors) => factors.reduce((a, b) => a * b, BigInt(coefficient)),
  floor: (n, d) => d === 0n ? null : floorDivide(n, d),
  clamp: (x) => x > 0n ? x : 0n,
  unknown: () => null,
  "==": (a, b) => a === b,
  "!=": (a, b) => a !== b,
  ">=": (a, b) => a >= b,
};

/** Returns a memoized function from an index in `instructions` to its value at `fieldValues`. */
export function createEvaluator(instructions, fieldValues) {
  const cache = new Map();
  function execute([op, ...operands]) {
    if (op === "field") return fieldValues[operands[0]];
    const values = operands.map((operand) => typeof operand === "number" ? evaluate(operand) : operand);
    if (op === "and" || op === "or") {
      const decisive = op === "or";
      return values.includes(decisive) ? decisive : values.includes(null) ? null : !decisive;
    }
    return values.includes(null) ? null : OPERATIONS[op](...values);
  }
  function evaluate(index) {
    if (!cache.has(index)) cache.set(index, execute(instructions[index]));
    return cache.get(index);
  }
  return evaluate;
}

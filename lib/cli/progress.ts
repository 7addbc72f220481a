/** Progress on a terminal. The work never yields, so a second thread keeps the time and draws. */

import { runtime } from "../base/runtime.ts";

const PHASES = ["Reading", "Inferring shapes", "Analyzing"] as const;
export type Phase = typeof PHASES[number];

/** The slots of the memory that the two threads share. */
const PHASE = 0, STATE = 1;
const WAITING = 0, DRAWING = 1, SHOWN = 2, DONE = 3;
const CLEAR = "\r\x1b[K";

const DRAW = `(buffer, write) => {
  const shared = new Int32Array(buffer), start = Date.now();
  for (let state = ${WAITING}, wait = 1000;; state = ${SHOWN}, wait = 250) {
    Atomics.wait(shared, ${STATE}, state, wait);
    if (Atomics.compareExchange(shared, ${STATE}, state, ${DRAWING}) !== state) break;
    const phase = ${
  JSON.stringify(PHASES)
}[shared[${PHASE}]], seconds = Math.round((Date.now() - start) / 1000);
    write(${JSON.stringify(CLEAR)} + phase + "... " + seconds + " s");
    Atomics.store(shared, ${STATE}, ${SHOWN});
    Atomics.notify(shared, ${STATE});
  }
}`;

/** Runs `work`, showing its phase and the elapsed time on standard error after one second. */
export async function withProgress<T>(work: (setPhase: (phase: Phase) => void) => Promise<T>): Promise<T> {
  if (!runtime.isTerminal("stderr")) return await work(() => {});
  const buffer = new SharedArrayBuffer(8), shared = new Int32Array(buffer);
  const stopThread = runtime.startThread(DRAW, buffer);
  try {
    return await work((phase) => Atomics.store(shared, PHASE, PHASES.indexOf(phase)));
  } finally {
    Atomics.wait(shared, STATE, DRAWING, 100);
    const isShown = Atomics.exchange(shared, STATE, DONE) !== WAITING;
    Atomics.notify(shared, STATE);
    stopThread();
    if (isShown) await runtime.writeStream("stderr", new TextEncoder().encode(CLEAR));
  }
}

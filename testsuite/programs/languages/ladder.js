// SPDX-License-Identifier: MIT OR GPL-2.0-only
// Small functions that call each other in one order, so that many samples fall in prologues,
// epilogues and builtins, and any frame that is skipped shows.
// usage: ladder.js SECONDS [abort | wait]
const [seconds, ending] = process.argv.slice(2);
const rungs = [1, 2, 3].map(k => ({ k, climb(n) { return step3(n) + this.k; } }));
let kept, isOver;

function step1(n) { return step2(n) + 1; }

function step2(n) { return rungs[n % 3].climb(n) + 1; }

function step3(n) { return step4(n, 1, 2) + 1; }

function step4(n) {
  if (n % 64 === 0) kept = /(\d+)0/.exec(`${n}0`);
  return step5(n) + 1;
}

function step5(n) {
  if (n % 1000 === 999) finish();
  return n & 31;
}

// Code that has never run costs a function its optimised form, so that is kept out of step5.
function finish() {
  if (isOver && ending === 'abort') process.abort();
  if (isOver) {
    console.log('ready');
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
  }
}

function step0() {
  let sum = 0;
  for (let n = 0; n < 10000; n++) sum += step1(n);
  return sum;
}

for (let round = 0, end = Date.now() + seconds * 1000; round < 30 || Date.now() < end; round++) step0();
isOver = ending;
step0();
// A profiler that is behind still needs the code of the last samples.
setTimeout(() => {}, 1000);

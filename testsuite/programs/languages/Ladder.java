// SPDX-License-Identifier: MIT OR GPL-2.0-only
// Small methods that call each other in one order, so that many samples fall in prologues,
// epilogues and stubs, and any frame that is skipped shows. usage: Ladder SECONDS [wait]
public class Ladder {
    interface Rung { long climb(long n); }

    static final Rung[] RUNGS = { new A(), new B(), new C() };
    static Object kept;

    static class A implements Rung { public long climb(long n) { return step3(n) + 1; } }
    static class B implements Rung { public long climb(long n) { return step3(n) + 2; } }
    static class C implements Rung { public long climb(long n) { return step3(n) + 3; } }

    static long step1(long n) { return step2(n) + 1; }

    static long step2(long n) { return RUNGS[(int) (n % 3)].climb(n) + 1; }

    static long step3(long n) { return step4(n) + 1; }

    static long step4(long n) {
        if (n % 64 == 0) kept = new long[64].clone();
        return step5(n) + 1;
    }

    static long step5(long n) {
        if (n < 0) rest();
        return n * 31;
    }

    static void rest() {
        System.out.println("ready");
        java.util.concurrent.locks.LockSupport.parkNanos(600_000_000_000L);
    }

    static long step0() {
        long sum = 0;
        for (int n = 0; n < 10000; n++) sum += step1(n);
        return sum;
    }

    public static void main(String[] words) {
        long end = System.nanoTime() + (long) (Double.parseDouble(words[0]) * 1e9);
        while (System.nanoTime() < end) step0();
        if (words.length > 1) step1(-3);
        // A profiler that is behind still needs the code of the last samples.
        java.util.concurrent.locks.LockSupport.parkNanos(1_000_000_000L);
    }
}

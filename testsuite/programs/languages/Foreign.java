// SPDX-License-Identifier: MIT OR GPL-2.0-only
// Calls a library that has a JIT of its own. usage: Foreign LIBRARY
public class Foreign {
    static native void enter();

    public static void main(String[] words) {
        System.load(words[0]);
        enter();
    }
}

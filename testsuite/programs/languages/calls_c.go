// SPDX-License-Identifier: MIT OR GPL-2.0-only
// Waits in C.
package main

/*
#include <stdio.h>
#include <unistd.h>
__attribute__((noinline)) void waits_in_c(void) { puts("ready"); fflush(stdout); for (;;) pause(); }
*/
import "C"

//go:noinline
func callsC() {
	C.waits_in_c()
}

func main() {
	callsC()
}

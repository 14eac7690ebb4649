// SPDX-License-Identifier: MIT OR GPL-2.0-only
package main

import "syscall"

//go:noinline
func leaf() { syscall.Write(777, []byte("go")) }

//go:noinline
func middle() { leaf() }

func main() { middle() }

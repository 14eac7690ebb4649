// SPDX-License-Identifier: MIT OR GPL-2.0-only
// Writes through nil, or with an argument keeps the scheduler, the collector and the clock busy.
package main

import (
	"fmt"
	"os"
	"sort"
	"sync"
	"time"
)

var nowhere *int

func store(value int) {
	*nowhere = value // line:store
}

//go:noinline
func inner(value int) {
	store(value) // line:inner
}

//go:noinline
func outer() {
	inner(1) // line:outer
}

//go:noinline
func descends(depth int) int {
	var frame [128]int
	if frame[depth%128] = depth; depth == 0 {
		return 0
	}
	return descends(depth-1) + frame[depth%128]
}

//go:noinline
func works(group *sync.WaitGroup) {
	defer group.Done()
	words := map[string]time.Time{}
	for i := 0; i < 2000; i++ {
		words[fmt.Sprint(i*i)] = time.Now()
	}
	var keys []string
	for key := range words {
		keys = append(keys, key)
	}
	sort.Strings(keys)
	descends(200)
}

func main() {
	if len(os.Args) == 1 {
		outer() // line:main
	}
	rounds := 0
	for fmt.Sscan(os.Args[1], &rounds); rounds > 0; rounds-- {
		var group sync.WaitGroup
		group.Add(4)
		for i := 0; i < 4; i++ {
			go works(&group)
		}
		group.Wait()
	}
}

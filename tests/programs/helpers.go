// False sharing behind a helper, a map or an interface. It runs until it is killed.
package main

import (
	"os"
	"runtime"
	"sync/atomic"
	"unsafe"
)

type stats struct {
	hits   int64
	misses int64
}

var kept any
var current atomic.Pointer[stats]
var untyped unsafe.Pointer

//go:noinline
func find() any {
	return kept
}

//go:noinline
func add(counter *int64) {
	atomic.AddInt64(counter, 1)
}

func repeat(work func()) {
	runtime.LockOSThread()
	for {
		work()
	}
}

func main() {
	s := new(stats)
	kept = s
	byName := map[string]*stats{"a": s}
	switch os.Args[1] {
	case "members":
		go repeat(func() { add(&s.hits) })
		repeat(func() { add(&s.misses) })
	case "map":
		go repeat(func() { atomic.AddInt64(&byName["a"].hits, 1) })
		repeat(func() { atomic.AddInt64(&byName["a"].misses, 1) })
	case "interface":
		go repeat(func() { atomic.AddInt64(&kept.(*stats).hits, 1) })
		repeat(func() { atomic.AddInt64(&kept.(*stats).misses, 1) })
	case "result":
		go repeat(func() { atomic.AddInt64(&find().(*stats).hits, 1) })
		repeat(func() { atomic.AddInt64(&find().(*stats).misses, 1) })
	case "atomic":
		// From Go 1.20 on, current.Load() is inlined as this.
		current.Store(s)
		go repeat(func() { atomic.AddInt64(&(*(**stats)(unsafe.Pointer(&current))).hits, 1) })
		repeat(func() { atomic.AddInt64(&(*(**stats)(unsafe.Pointer(&current))).misses, 1) })
	default:
		untyped = unsafe.Pointer(s)
		go repeat(func() { atomic.AddInt64(&(*stats)(untyped).hits, 1) })
		repeat(func() { atomic.AddInt64(&(*stats)(untyped).misses, 1) })
	}
}

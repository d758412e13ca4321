// Two goroutines meet inside a sync.Map or, with an argument, inside a sync.Pool.
package main

import (
	"os"
	"sync"
	"time"
)

func main() {
	var table sync.Map
	var pool sync.Pool
	value := new(int)
	table.Store(0, value)
	table.Load(0) // from now on, a store takes no lock
	for worker := 0; worker < 2; worker++ {
		go func(worker int) {
			for {
				if len(os.Args) == 1 {
					table.Store(0, value)
				} else if worker == 0 {
					pool.Put(value)
				} else {
					pool.Get()
				}
			}
		}(worker)
	}
	time.Sleep(time.Second)
}

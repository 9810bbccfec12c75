// Command bare is what playhead's start-up is compared with: a Go program that
// links net/http and prints a line.
package main

import (
	"fmt"
	"net/http"
	"os"
)

func main() {
	if len(os.Args) > 1 { // never so, but the linker must think it possible
		fmt.Println(http.Get(os.Args[1])) //nolint:bodyclose // never runs
	}
	fmt.Println("bare")
}

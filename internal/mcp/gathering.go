package mcp

import (
	"slices"
	"sync"
)

// A gathering makes one response of those to a batch, in the order of its requests.
type gathering struct {
	isBatch bool
	send    func([]byte)

	mu        sync.Mutex
	responses [][]byte
}

// place returns what takes the next request's response. Outside a batch that sends it at once.
func (g *gathering) place() func(response []byte) {
	n := len(g.responses)
	g.responses = append(g.responses, nil)
	return func(response []byte) {
		if !g.isBatch {
			g.send(response)
			return
		}
		g.mu.Lock()
		defer g.mu.Unlock()
		g.responses[n] = response
	}
}

func (g *gathering) flush() {
	if given := slices.DeleteFunc(g.responses, func(response []byte) bool { return response == nil }); len(given) > 0 {
		g.send(batchOf(given))
	}
}

package match

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/playhead/playhead/internal/chunk"
	"github.com/playhead/playhead/internal/trace"
)

// A Lineage finds, for each call of a run, the earlier call whose conversation
// it continues. It is not safe for concurrent use.
type Lineage struct {
	*reader
	byHistory map[uint64][]link // by the fingerprint of all that the request said
	byAnswer  map[string]int    // by the answer's id
}

type link struct {
	n, turns int
	role     trace.Role
	reply    chunk.Sum // the first thing that the answer said
}

// NewLineage starts the lineage of a run.
func NewLineage(rules Rules) *Lineage {
	return &Lineage{reader: newReader(rules), byHistory: map[uint64][]link{}, byAnswer: map[string]int{}}
}

// Preview reads a request's new turns ahead of [Lineage.Add].
func (l *Lineage) Preview(request Request) {
	for _, element := range request.History() {
		l.saidIn(request.Format, element)
	}
}

// Add sets Follows and OldTurns of a model call that has ended, and remembers
// it for those to come.
func (l *Lineage) Add(call *trace.Call, request Request, answer trace.Answer) {
	said := l.conversation(request)
	prints := fingerprints(said)
	turns := len(request.History())
	if previous := request.Head.PreviousResponse; previous != "" {
		call.Follows = l.byAnswer[previous]
	}
	for length := len(said) - 1; length > 0 && call.Follows == 0; length-- {
		if earlier, found := choose(l.byHistory[prints[length]], call, said[length]); found {
			call.Follows, call.OldTurns = earlier.n, min(earlier.turns, turns)
		}
	}

	added := link{n: call.N, turns: turns, role: call.Role}
	if reply := l.sayings(trace.Turn{Speaker: trace.Assistant, Blocks: answer.Blocks}); len(reply) > 0 {
		added.reply = reply[0].digest()
	}
	whole := prints[len(said)]
	l.byHistory[whole] = append(l.byHistory[whole], added)
	if answer.ID != "" {
		l.byAnswer[answer.ID] = call.N
	}
}

// choose picks among calls with the same history, such as retries: the last one
// whose answer comes next, else the last one. A side call may ask about a
// conversation, but nothing else continues from there.
func choose(links []link, call *trace.Call, next chunk.Sum) (best link, found bool) {
	for _, earlier := range slices.Backward(links) {
		switch {
		case earlier.n > call.N || earlier.role == trace.Side && call.Role != trace.Side:
		case earlier.reply == next:
			return earlier, true
		case !found:
			best, found = earlier, true
		}
	}
	return best, found
}

// fingerprints returns one number for each start of a conversation, by length.
func fingerprints(said []chunk.Sum) []uint64 {
	const oddMixer = 0x9e3779b97f4a7c15
	prints := make([]uint64, len(said)+1)
	for i, digest := range said {
		prints[i+1] = bits.RotateLeft64(prints[i], 23)*oddMixer + binary.LittleEndian.Uint64(digest[:])
	}
	return prints
}

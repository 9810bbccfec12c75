package mcp

import (
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func TestEventsPassUnchangedAndEachMessageIsHeardBeforeItsEnd(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for range 300 {
		var stream string
		var ends []int
		for n := range random.IntN(6) {
			event := pick("", ": keep alive\n\n", "id: 4\ndata: \n\n", "data: not JSON\n\n") + pick("", "event: message\n") +
				fmt.Sprintf(`data:%s{"id":%d,%s"result":%q}`, pick("", " "), n, pick("", "\ndata: "), strings.Repeat("x", random.IntN(9000))) + "\n\n"
			stream += strings.ReplaceAll(event, "\n", pick("\n", "\r\n"))
			ends = append(ends, len(stream))
		}
		stream += pick("", "data: {\"id\":\"cut short\"}\n", "da")

		var passed strings.Builder
		var heard []int
		reader := newEventReader(io.NopCloser(iotest.HalfReader(strings.NewReader(stream))), func(m message) {
			n := int(m.id.Int())
			if heard = append(heard, ends[n]); passed.Len() >= ends[n] {
				t.Fatalf("message %d had passed before it was heard", n)
			}
		}, nil)
		if _, err := io.CopyBuffer(&passed, reader, make([]byte, 1+random.IntN(5000))); err != nil || passed.String() != stream || !slices.Equal(heard, ends) {
			t.Fatalf("heard those that end at %v, want %v (%v), of %.300q", heard, ends, err, stream)
		}
	}
}

package view

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// printed stores a run that prints a kilobyte each millisecond, after its terminal's size.
func printed(t *testing.T, events int) (*store.Store, string) {
	t.Helper()
	st, err := store.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { st.Close() })
	run := trace.Run{Kind: trace.Record, Started: time.Now()}
	writer, err := st.Begin(&run)
	if err != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	output := []trace.Output{{Stream: trace.Resize, Data: []byte("80x24")}}
	for n := 1; n < events; n++ {
		output = append(output, trace.Output{At: time.Duration(n) * time.Millisecond, Stream: trace.Terminal, Data: []byte(strings.Repeat("x", 1000))})
	}
	for batch := range slices.Chunk(output, 100) {
		if err := writer.AddOutput(batch); err != nil {
			t.Fatal(err)
		}
	}
	return st, run.ID
}

func TestAReelSkipsOnlyALongWay(t *testing.T) {
	st, run := printed(t, 2000)
	for until, want := range map[time.Duration]string{
		0:                       "1 to 99, skipped false, last false",
		150 * time.Millisecond:  "1 to 199, skipped false, last false",
		1550 * time.Millisecond: "1535 to 1599, skipped true, last false",
		1602 * time.Millisecond: "1587 to 1699, skipped true, last false",
		time.Hour:               "1984 to 1999, skipped true, last true",
	} {
		reel, err := ReadReel(st, run, 0, until)
		if err != nil {
			t.Fatal(err)
		}
		first, last := reel.Events[1].At, reel.Events[len(reel.Events)-1].At
		got := fmt.Sprintf("%g to %g, skipped %t, last %t", first, last, reel.Skipped, reel.Last)
		if got != want || string(reel.Events[0].Data) != "80x24" || len(reel.Events) != int(last-first)+2 {
			t.Errorf("until %s: %d events, %s; want the size, and then all of %s", until, len(reel.Events), got, want)
		}
		if next, err := ReadReel(st, run, reel.Next, 0); err != nil || !reel.Last && next.Events[0].At != last+1 {
			t.Errorf("until %s: the next reel does not go on from %g: %v", until, last, err)
		}
	}
}

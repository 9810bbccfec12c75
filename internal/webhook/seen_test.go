package webhook

import (
	"fmt"
	"testing"
	"time"

	"github.com/playhead/playhead/store"
)

func TestTheLastThousandDeliveriesAreKeptForADay(t *testing.T) {
	st, err := store.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer st.Close()
	start := time.Now()
	expect := func(want bool, id, body string, after time.Duration) {
		t.Helper()
		if first, err := firstSight(st, id, []byte(body), start.Add(after)); err != nil || first != want {
			t.Fatalf("id %s with body %s after %v: new is %v, %v", id, body, after, first, err)
		}
	}
	expect(true, "a", "a", 0)
	expect(false, "a", "another body", 0)
	expect(false, "another id", "a", 0)
	for i := range keptIDs - 1 {
		expect(true, fmt.Sprint(i), fmt.Sprint(i), 0)
	}
	expect(false, "a", "a", keptFor)
	expect(true, "b", "b", keptFor)
	expect(true, "a", "a", keptFor) // b has pushed it out
	expect(false, "7", "7", keptFor)
	expect(true, "7", "7", keptFor+time.Second)
}

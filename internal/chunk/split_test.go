package chunk

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func unchanged(b []byte) []byte { return b }

func items(list List) (texts []string) {
	for _, item := range list.Items {
		texts = append(texts, string(item.Data))
	}
	return texts
}

func TestSplitLiftsListsAndLongValues(t *testing.T) {
	long := `"` + strings.Repeat("x", longValue) + `"`
	body := NewSplitter(unchanged).Split([]byte(`{"model":"m","stop":["a"],"request":{"contents":[{"a":"]"}, {"b":[1]} ]},"instructions":` + long + `}`))
	if got, want := string(body.Outline.Data), `{"model":"m","stop":["a"],"request":{"contents":[ ]},"instructions":[]}`; got != want {
		t.Errorf("the outline is %s, want %s", got, want)
	}
	got := fmt.Sprint(body.Lists[0].Field, items(body.Lists[0]), body.Lists[1].Field, items(body.Lists[1]))
	if want := `request.contents[{"a":"]"}  {"b":[1]}]instructions[` + long + `]`; got != want {
		t.Errorf("the lists are %s, want %s", got, want)
	}
	if short := body.Items([]string{"input", "model"}); len(short) != 1 || string(short[0].Data) != `"m"` {
		t.Errorf("a short value gives the items %v", short)
	}
}

func TestAMovingCacheMarkerLeavesAnElementTheSame(t *testing.T) {
	for plain, marked := range map[string]string{
		`{"text":"a"}`:           `{"text":"a","cache_control":{"type":"ephemeral"}}`,
		`{"text": "a"}`:          `{"text": "a", "cache_control": {"type": "ephemeral", "ttl": "1h"}}`,
		`{"c":[{"text":"a"},1]}`: `{"c":[{"cache_control":{"type":"ephemeral"},"text":"a"},1]}`,
	} {
		s := NewSplitter(unchanged)
		first, second := s.Split([]byte(`{"m":[`+marked+`]}`)), s.Split([]byte(`{"m":[`+plain+`]}`))
		if first.Lists[0].Items[0].Sum != second.Lists[0].Items[0].Sum {
			t.Errorf("%s became %s", marked, first.Lists[0].Items[0].Data)
		}
	}
}

// anyJSON writes a value with random white space, from few enough words that
// requests share elements.
func anyJSON(r *rand.Rand, depth int) string {
	pick := func(options ...string) string { return options[r.IntN(len(options))] }
	space := func() string { return pick("", "", "", " ", "\r\n\t") }
	kind := r.IntN(6)
	if depth == 0 {
		kind = 0
	}
	var parts []string
	switch {
	case kind < 2 && depth < 5:
		for range r.IntN(4) {
			value := pick(`{"type":"ephemeral"}`, anyJSON(r, depth+1), anyJSON(r, depth+1))
			parts = append(parts, space()+pick(`"a"`, `"cache_control"`, `"SECRET"`)+space()+":"+space()+value+space())
		}
		return "{" + strings.Join(parts, ",") + "}"
	case kind < 4 && depth < 5:
		for range r.IntN(5) {
			parts = append(parts, space()+pick(`{"a":1}`, anyJSON(r, depth+1))+space())
		}
		return "[" + strings.Join(parts, ",") + "]"
	}
	return pick("1", "12", "null", `"\\"`, `"\"],"`, `"a SECRET"`, `"`+strings.Repeat("long", 300)+`"`)
}

func TestAnyRequestJoinsToItsCleanedBytes(t *testing.T) {
	clean := func(b []byte) []byte { return bytes.ReplaceAll(b, []byte("SECRET"), []byte("[gone for good]")) }
	r := rand.New(rand.NewPCG(3, 4))
	s := NewSplitter(clean)
	lists := 0
	for range 5000 {
		raw := []byte(anyJSON(r, 0))
		whole := r.IntN(8) > 0
		if !whole {
			raw = raw[:r.IntN(len(raw))]
		}
		want := bytes.Clone(clean(raw))
		body := s.Split(raw)
		clear(raw) // the sidecar reuses it
		if got := body.Bytes(); !bytes.Equal(got, want) || !body.Joinable() {
			t.Fatalf("joined %s\nwant   %s", got, want)
		}
		if whole && !json.Valid(body.Outline.Data) {
			t.Fatalf("the outline %s of %s is not JSON", body.Outline.Data, want)
		}
		lists += len(body.Lists)
	}
	if lists < 500 {
		t.Errorf("only %d lists were tried", lists)
	}
}

func TestTheMemoForgetsWhatDoesNotRepeat(t *testing.T) {
	s := NewSplitter(unchanged)
	const size = 1 << 20
	kept := s.Split([]byte(`{"m":[{"a":1}]}`)).Lists[0].Items[0]
	for i := range 100 {
		body := s.Split(fmt.Appendf(nil, `{"m":[{"a":1},{"image":"%d%s"}]}`, i, strings.Repeat("x", size)))
		if body.Lists[0].Items[0] != kept {
			t.Fatalf("the repeated element was forgotten at request %d", i)
		}
		if s.memo.held > minSweep+3*size {
			t.Fatalf("the memo holds %d bytes", s.memo.held)
		}
	}
}

func FuzzSplit(f *testing.F) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 20 {
		f.Add([]byte(anyJSON(r, 0)), []byte(anyJSON(r, 0)))
	}
	f.Fuzz(func(t *testing.T, first, second []byte) {
		s := NewSplitter(unchanged)
		for _, raw := range [][]byte{first, second, first} {
			if body := s.Split(raw); !body.Joinable() || !bytes.Equal(body.Bytes(), raw) {
				t.Errorf("%q joins to %q", raw, body.Bytes())
			}
		}
	})
}

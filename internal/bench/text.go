package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
)

// vocabulary is a made-up language, shortest words first.
var vocabulary = sync.OnceValue(func() []string {
	onsets := strings.Fields("b c d f g h l m n p r s t v w ch st th pr tr")
	rimes := strings.Fields("a e i o u an en in on er or ar es et al ing ion ate")
	random := rand.New(rand.NewPCG(1, 1))
	words := make([]string, 3000)
	for rank := range words {
		for size := 1; size <= rank+1; size *= 16 {
			words[rank] += onsets[random.IntN(len(onsets))] + rimes[random.IntN(len(rimes))]
		}
	}
	return words
})

// A writer makes up text that compresses about as well as a real conversation,
// to a fifth: its words follow Zipf's law, and a file reuses its own names.
type writer struct {
	random *rand.Rand
	ranks  *rand.Zipf
}

func newWriter(seed uint64) writer {
	random := rand.New(rand.NewPCG(seed, 0))
	return writer{random, rand.NewZipf(random, 1.25, 2, uint64(len(vocabulary())-1))}
}

func (w writer) word() string { return vocabulary()[w.ranks.Uint64()] }

func (w writer) path() string { return "src/" + w.word() + "/" + w.word() + ".go" }

func (w writer) prose(size int) string {
	var text strings.Builder
	for text.Len() < size {
		for range 5 + w.random.IntN(14) {
			text.WriteString(" " + w.word())
		}
		text.WriteByte('.')
	}
	return text.String()
}

// code returns a source file with numbered lines, as an agent's tool shows one.
func (w writer) code(size int) string {
	shapes := []string{
		"func (s *@) @(ctx context.Context, @ string) error {\n\tdefer s.@.Unlock()",
		"\t@, err := s.@(ctx, @)\n\tif err != nil {\n\t\treturn fmt.Errorf(\"@: %w\", err)\n\t}",
		"\tfor _, @ := range s.@ {\n\t\t@ = append(@, @)\n\t}",
		"\tif len(@) == 0 {\n\t\treturn nil\n\t}",
		"\ts.@ = @",
		"\treturn nil\n}\n",
	}
	names := make([]string, 12)
	for i := range names {
		names[i] = w.word() + "_" + w.word()
	}
	var text strings.Builder
	for number := 1; text.Len() < size; {
		statement := shapes[w.random.IntN(len(shapes))]
		for strings.Contains(statement, "@") {
			statement = strings.Replace(statement, "@", names[w.random.IntN(len(names))], 1)
		}
		if w.random.IntN(4) == 0 {
			statement = "\t//" + w.prose(1) + "\n" + statement
		}
		for line := range strings.SplitSeq(statement, "\n") {
			fmt.Fprintf(&text, "%d\t%s\n", number, line)
			number++
		}
	}
	return text.String()
}

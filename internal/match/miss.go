package match

import (
	"fmt"
	"slices"

	"github.com/playhead/playhead/internal/chunk"
	"github.com/playhead/playhead/internal/trace"
)

// miss finds the recorded call that is most like a request, and where they part.
func (m *Matcher) miss(request Request, spent []*candidate) (Result, error) {
	result := Result{Match: trace.Miss}
	if len(spent) > 0 {
		result.Call, result.Spent = spent[len(spent)-1].call, true
		result.Differences = []Difference{{
			Place:    "how often it is sent",
			Recorded: times(len(spent)),
			Now:      "at least " + times(len(spent)+1),
		}}
		return result, nil
	}
	said := m.conversation(request)
	var nearest Request
	var best []int
	for _, c := range m.recorded {
		if request.call.Provider == "" && c.call.Origin != request.call.Origin {
			continue // a tool's call is like none but its own host's
		}
		recorded, err := m.request(c)
		if err != nil {
			return result, err
		}
		likeness := []int{
			rank(recorded.Format == request.Format),
			rank(request.call.Provider == "" && m.endpoint(recorded) == m.endpoint(request)),
			rank(!c.used),
			sharedStart(m.conversation(recorded), said),
			rank(m.endpoint(recorded) == m.endpoint(request)),
			rank(c.call.Role != trace.Side),
		}
		if slices.Compare(likeness, best) > 0 {
			best, nearest, result.Call = likeness, recorded, c.call
		}
	}
	if best != nil {
		result.Differences = m.parting(nearest, request)
	}
	return result, nil
}

func times(n int) string {
	if n == 1 {
		return "once"
	}
	return fmt.Sprintf("%d times", n)
}

func rank(good bool) int {
	if good {
		return 1
	}
	return 0
}

func sharedStart[T comparable](a, b []T) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// parting names the first places that make two requests different calls.
func (m *Matcher) parting(recorded, request Request) []Difference {
	var differences []Difference
	if was, now := m.endpoint(recorded), m.endpoint(request); was != now {
		differences = append(differences, Difference{"the endpoint", excerpt(was, 0, 200), excerpt(now, 0, 200)})
	}
	if recorded.Format == nil && request.Format == nil && differences == nil {
		return m.drift(recorded, request, map[[2]chunk.Sum]bool{})
	}
	index := sharedStart(m.conversation(recorded), m.conversation(request))
	was, wasSaid := m.saying(recorded, index)
	now, nowSaid := m.saying(request, index)
	if !wasSaid && !nowSaid {
		return differences
	}
	place := "the model's turn"
	if now.speaker == trace.User || !nowSaid && was.speaker == trace.User {
		place = "the prompt"
	}
	place = fmt.Sprintf("%s, entry %d of the conversation", place, index+1)
	return append(differences, contrast(place, leaf{"", was.text, wasSaid}, leaf{"", now.text, nowSaid}))
}

package match

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/chunk"
	"github.com/playhead/playhead/internal/provider"
	"github.com/playhead/playhead/internal/trace"
)

// A Lens shows requests as a [Matcher] sees them, for comparing two runs. It is
// not safe for concurrent use.
type Lens struct {
	*reader
	settings map[elementID]Setting

	// The last history that was read, and the fingerprint of each start of it.
	history []*chunk.Chunk
	prints  []uint64
}

// NewLens returns a lens that overlooks what the rules say.
func NewLens(rules Rules) *Lens {
	return &Lens{reader: newReader(rules), settings: map[elementID]Setting{}, prints: []uint64{0}}
}

// Mask returns text without what differs between two runs of the same job.
func (l *Lens) Mask(text string) string { return l.rules.mask(l.blind.Text(text)) }

// Spell returns JSON, masked, with a line for each value in the order of their
// paths. Anything else is only masked.
func (l *Lens) Spell(data string) string {
	var text strings.Builder
	l.rules.walk(part{}, l.blind.Text(data), func(v leaf) { text.WriteString(spell(v.path, v.value)) })
	return text.String()
}

func spell(path, value string) string {
	switch {
	case path == "":
		return value + "\n"
	case strings.Contains(value, "\n"):
		return path + ":\n  " + strings.ReplaceAll(value, "\n", "\n  ") + "\n"
	}
	return path + ": " + value + "\n"
}

// Read is [Read] for a request that the lens is to look at.
func (l *Lens) Read(call trace.Call, body chunk.Body) Request {
	return Read(l.blind.Request(call, body))
}

// Endpoint describes where a request went.
func (l *Lens) Endpoint(request Request) string { return l.endpoint(request) }

// Conversation returns a number that is equal for requests in which the person
// and the model have said the same, whichever model is asked.
func (l *Lens) Conversation(request Request) uint64 {
	if request.Format == nil {
		key := l.looseKey(request)
		return binary.LittleEndian.Uint64(key[:])
	}
	history := request.History()
	l.prints = l.prints[:sharedStart(l.history, history)+1]
	for _, element := range history[len(l.prints)-1:] {
		fingerprint := l.prints[len(l.prints)-1]
		for _, said := range l.saidIn(request.Format, element) {
			fingerprint = Mix(fingerprint, binary.LittleEndian.Uint64(said[:]))
		}
		l.prints = append(l.prints, fingerprint)
	}
	l.history = history
	return l.prints[len(history)]
}

// SameTurns reports whether two lists of a history's elements match exactly.
func (l *Lens) SameTurns(format *provider.Format, a, b []*chunk.Chunk) bool {
	p := part{field: "history", turns: true, ignored: slices.Concat(format.TurnIDs, l.rules.TurnFields)}
	return slices.EqualFunc(a, b, func(x, y *chunk.Chunk) bool { return x.Sum == y.Sum || l.digest(p, x) == l.digest(p, y) })
}

// A Setting is all of a model's request but the conversation and the model,
// masked and spelt out. Its pieces are shared between requests.
type Setting struct{ System, Tools, Parameters []string }

// Setting reads a request that has a format.
func (l *Lens) Setting(request Request) (all Setting) {
	for _, p := range l.parts(request) {
		if p.turns {
			continue
		}
		for _, item := range p.items {
			id := elementID{item.Sum, p.field}
			s, known := l.settings[id]
			if !known {
				s = l.settingIn(request.Format, p, item)
				l.settings[id] = s
			}
			all = Setting{append(all.System, s.System...), append(all.Tools, s.Tools...), append(all.Parameters, s.Parameters...)}
		}
	}
	return all
}

func (l *Lens) settingIn(format *provider.Format, p part, item *chunk.Chunk) Setting {
	var system, tools, parameters strings.Builder
	l.rules.walk(p, item.Text(), func(v leaf) {
		path := join(strings.TrimPrefix(p.field, "."), v.path)
		within := func(fields ...string) bool {
			return slices.ContainsFunc(fields, func(field string) bool { return strings.HasPrefix(path+".", field+".") })
		}
		switch {
		case within(format.History...), within("model", "previous_response_id", "conversation"):
		case within(format.System...):
			if !strings.HasSuffix(path, ".type") && !strings.HasSuffix(path, ".role") {
				system.WriteString(spell("", v.value))
			}
		case within(format.Tools...):
			tools.WriteString(spell(path, v.value))
		default:
			parameters.WriteString(spell(path, v.value))
		}
	})
	piece := func(text string) []string {
		if text == "" {
			return nil
		}
		return []string{text}
	}
	return Setting{piece(system.String()), piece(tools.String()), piece(parameters.String())}
}

// Mix returns the fingerprint of one thing after another.
func Mix(first, second uint64) uint64 {
	var digests [2]chunk.Sum
	binary.LittleEndian.PutUint64(digests[0][:], first)
	binary.LittleEndian.PutUint64(digests[1][:], second)
	return fingerprints(digests[:])[2]
}

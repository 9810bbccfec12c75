package snapshot

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strings"
	"sync"
)

// ignoreRules are one file of gitignore(5), above those that it overrules.
type ignoreRules struct {
	outer       *ignoreRules
	folder      string // that its patterns start from, with a final slash unless it is the top
	patterns    func() []pattern
	fingerprint uint64 // of all the files
}

// with returns the rules with one more file. Its text is parsed only if a name must be judged.
func (r *ignoreRules) with(folder, text string) *ignoreRules {
	inner := &ignoreRules{outer: r, patterns: sync.OnceValue(func() []pattern { return parsePatterns(text) })}
	if folder != "" {
		inner.folder = folder + "/"
	}
	sum := sha256.Sum256(append(binary.BigEndian.AppendUint64(nil, r.id()), folder+"\x00"+text...))
	inner.fingerprint = binary.BigEndian.Uint64(sum[:])
	return inner
}

func (r *ignoreRules) id() uint64 {
	if r == nil {
		return 0
	}
	return r.fingerprint
}

// exclude judges a path whose folder is not excluded.
func (r *ignoreRules) exclude(path string, isFolder bool) bool {
	name := path[strings.LastIndexByte(path, '/')+1:]
	for ; r != nil; r = r.outer {
		for _, p := range slices.Backward(r.patterns()) {
			subject := name
			if p.anchored {
				subject = path[len(r.folder):]
			}
			if (isFolder || !p.foldersOnly) && p.glob.matches(subject) {
				return !p.negated
			}
		}
	}
	return false
}

type pattern struct {
	glob                           glob
	negated, anchored, foldersOnly bool
}

func parsePatterns(text string) (patterns []pattern) {
	for line := range strings.SplitSeq(strings.TrimPrefix(text, "\ufeff"), "\n") {
		line = trimSpaces(strings.TrimSuffix(line, "\r"))
		if line == "" || line[0] == '#' {
			continue
		}
		var p pattern
		line, p.negated = strings.CutPrefix(line, "!")
		line, p.foldersOnly = strings.CutSuffix(line, "/")
		p.anchored = strings.Contains(line, "/")
		p.glob = newGlob(strings.TrimPrefix(line, "/"))
		patterns = append(patterns, p)
	}
	return patterns
}

// trimSpaces drops the final spaces that no backslash quotes.
func trimSpaces(line string) string {
	trimmed := strings.TrimRight(line, " ")
	if backslashes := len(trimmed) - len(strings.TrimRight(trimmed, `\`)); backslashes%2 == 1 && trimmed != line {
		return trimmed + " "
	}
	return trimmed
}

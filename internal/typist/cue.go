package typist

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A cue is what a person saw before they pressed a key. No two runs draw quite
// the same screen, so it is words, wherever they stand, and only those that had
// come up since the last cue.
type cue struct {
	words   []cueWord
	prompt  string // what stood before the cursor, if that was at rest
	crowded bool   // the screen had many other words
}

type cueWord struct {
	text  string
	times int // on the whole screen
}

func newCue(before, now string) (c cue) {
	had, has, words := map[string]int{}, map[string]int{}, wordsOf(now)
	for _, word := range wordsOf(before) {
		had[word]++
	}
	for _, word := range words {
		has[word]++
	}
	for _, word := range words {
		if has[word] > had[word] {
			c.words, had[word] = append(c.words, cueWord{word, has[word]}), has[word]
		}
	}
	c.crowded = len(words) >= 20
	return c
}

// A likeness is how much of a cue a screen shows.
type likeness struct {
	found, total int // long words weigh more
	missing      []string
	atPrompt     bool
}

// compare finds a word inside a longer one too: its echo may have been on its way.
func (c cue) compare(d *display) (l likeness) {
	l.atPrompt = c.prompt == "" || strings.HasPrefix(d.prompt(), c.prompt)
	if len(c.words) == 0 {
		return l
	}
	shown := strings.Join(wordsOf(d.Text()), "")
	for _, word := range c.words {
		weight := min(utf8.RuneCountInString(word.text), 8)
		if l.total += weight; strings.Count(shown, word.text) >= word.times {
			l.found += weight
		} else {
			l.missing = append(l.missing, word.text)
		}
	}
	return l
}

func (l likeness) isExact() bool { return l.atPrompt && len(l.missing) == 0 }

func (l likeness) isMostly() bool { return 2*l.found >= l.total }

// wordsOf returns the runs of letters, and each other sign once for a run of it.
// It leaves out what differs from run to run: numbers, ids, paths and user@host.
func wordsOf(text string) (words []string) {
	for field := range strings.FieldsSeq(text) {
		if strings.Count(field, "/") > 1 || strings.Contains(field, "~/") || strings.Index(field, "@") > 0 {
			field = field[len(strings.TrimRight(field, "$#%>")):] // a shell's prompt ends so
		}
		for field != "" {
			first, n := utf8.DecodeRuneInString(field)
			word, rest := field[:n], strings.TrimLeft(field, field[:n])
			if isAlphanumeric(first) {
				rest = strings.TrimLeftFunc(field, isAlphanumeric)
				word = field[:len(field)-len(rest)]
			}
			if word == "#" { // root's prompt, which the sandbox makes a user's
				word = "$"
			}
			if field = rest; !strings.ContainsFunc(word, unicode.IsDigit) {
				words = append(words, word)
			}
		}
	}
	return words
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

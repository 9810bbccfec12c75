package search

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// maxWordBytes keeps hashes and base64 from filling the index. Longer words are
// told apart by their text, when a match is checked.
const maxWordBytes = 32

// A word is a run of letters and digits in a text.
type word struct {
	folded     string
	start, end int
}

// words splits a text for the index, a query and a snippet alike, so the three
// cannot disagree.
func words(text string) iter.Seq[word] {
	return func(yield func(word) bool) {
		start, alone := -1, false
		for at, r := range text {
			if start >= 0 && r >= utf8.RuneSelf && unicode.IsMark(r) {
				continue
			}
			inWord := unicode.IsLetter(r) || unicode.IsNumber(r)
			single := inWord && standsAlone(r)
			if start >= 0 && (!inWord || single || alone) {
				if !yield(word{fold(text[start:at]), start, at}) {
					return
				}
				start = -1
			}
			if inWord && start < 0 {
				start, alone = at, single
			}
		}
		if start >= 0 {
			yield(word{fold(text[start:]), start, len(text)})
		}
	}
}

// standsAlone reports whether r is of a script that puts no spaces between words,
// or joins particles to them. Each such character counts as a word.
func standsAlone(r rune) bool {
	const longVowel = 'ー'
	return r >= 0xe00 && (r == longVowel ||
		unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

// fold drops the case and the accents of a word.
func fold(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(text)
	}
	return norm.NFC.String(strings.Map(func(r rune) rune {
		if r >= 0x300 && r <= 0x36f {
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(r)) // by way of the capital, which ς shares with σ
	}, norm.NFD.String(text)))
}

// indexed returns as much of a folded word as the index holds.
func indexed(folded string) string {
	if len(folded) <= maxWordBytes {
		return folded
	}
	return strings.ToValidUTF8(folded[:maxWordBytes], "")
}

// indexable returns a text's words as the index takes them.
func indexable(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	for w := range words(text) {
		out.WriteString(indexed(w.folded))
		out.WriteByte(' ')
	}
	return out.String()
}

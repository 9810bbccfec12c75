package vet

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const (
	softHyphen     = '\u00AD'
	zeroWidthSpace = '\u200B'
	nonJoiner      = '\u200C'
	joiner         = '\u200D'
	byteOrderMark  = "\uFEFF"
)

// readings returns the forms of a text that the rules are tried on, with the same lines.
// The first lacks only the invisible characters that have a reason to be there. The
// second is what a model would make of it: with none of them, and with plain letters.
func readings(text string) []string {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(text, byteOrderMark))
	var seen strings.Builder
	for line := range strings.Lines(withoutFlagTags(text)) {
		runes := []rune(line)
		hasDirection := slices.ContainsFunc(runes, isRightToLeft)
		for i, r := range runes {
			if !isInvisible(r) || !isOrdinary(r, runeAt(runes, i-1), runeAt(runes, i+1), hasDirection) {
				seen.WriteRune(r)
			}
		}
	}
	understood := norm.NFKC.String(strings.Map(func(r rune) rune {
		if isInvisible(r) {
			return -1
		}
		return r
	}, text))
	return slices.Compact([]string{seen.String(), understood})
}

// withoutFlagTags knows the three flags that are spelt in tag characters. Any
// other run of those can be a whole hidden sentence.
func withoutFlagTags(text string) string {
	const flag, tagOffset, lastTag = "\U0001F3F4", 0xE0000, "\U000E007F"
	for _, region := range []string{"gbeng", "gbsct", "gbwls"} {
		text = strings.ReplaceAll(text, flag+strings.Map(func(r rune) rune { return r + tagOffset }, region)+lastTag, flag)
	}
	return text
}

// isOrdinary reports whether an invisible character does what it is for, between its neighbours.
func isOrdinary(r, before, after rune, lineHasDirection bool) bool {
	switch {
	case r == '\u202D' || r == '\u202E': // overrides, which no script needs
		return false
	case unicode.Is(unicode.Bidi_Control, r):
		return lineHasDirection
	case unicode.Is(unicode.Variation_Selector, r): // one picks a form; a run of them carries bytes
		isKeycap, isEmojiForm := after == '\u20E3', r == '\uFE0F' || r == '\uFE0E'
		isLeftOver := isEmojiForm && !isInvisible(before) && !isInvisible(after) && !unicode.IsLetter(after) // of a deleted emoji
		return isKeycap || isLeftOver || before > unicode.MaxASCII && !isInvisible(before) || isEmojiForm && before == r && after != r
	case r == joiner && (isPicture(before) || before == '\uFE0F') && isPicture(after):
		return true
	case r == joiner || r == nonJoiner:
		return joins(before) || joins(after)
	case r == zeroWidthSpace:
		return hasNoSpaces(before) || hasNoSpaces(after)
	case r == softHyphen:
		return unicode.IsLetter(before) && unicode.IsLetter(after)
	}
	return r == '\u034F' && unicode.IsMark(after) || r == '\u180E' && unicode.Is(unicode.Mongolian, before)
}

func isInvisible(r rune) bool {
	return r > unicode.MaxASCII && unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

func isPicture(r rune) bool {
	return r > unicode.MaxASCII && unicode.In(r, unicode.So, unicode.Sk, unicode.Sm) || r >= 0x1F000 && r <= 0x1FAFF // also emoji newer than Go's tables
}

func isRightToLeft(r rune) bool {
	return r > unicode.MaxASCII && unicode.IsLetter(r) && unicode.In(r, unicode.Hebrew, unicode.Arabic, unicode.Syriac, unicode.Thaana, unicode.Nko, unicode.Adlam)
}

// joins reports whether r is of a script that spells words with joiners: Arabic's, India's and their kin.
func joins(r rune) bool {
	return !isInvisible(r) && (r >= 0x0590 && r <= 0x0DFF || hasNoSpaces(r) || unicode.In(r, unicode.Arabic, unicode.Mongolian))
}

// hasNoSpaces reports whether r is of a script in which only a zero-width space shows where a line may break.
func hasNoSpaces(r rune) bool {
	return !isInvisible(r) && unicode.In(r, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan, unicode.Han, unicode.Hiragana, unicode.Katakana)
}

func runeAt(runes []rune, i int) rune {
	if i < 0 || i >= len(runes) {
		return ' '
	}
	return runes[i]
}

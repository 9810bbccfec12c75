package snapshot

import (
	"regexp"
	"strings"
	"sync"
)

// A glob is a pattern of gitignore(5). Glob libraries differ from git over
// braces, classes and a final **, and some take exponential time on a pattern
// that an agent could write, so it becomes a regular expression.
type glob struct {
	// Most names are ruled out by the plain text at the pattern's two ends.
	prefix, suffix string
	rest           func(string) bool
}

func newGlob(text string) glob {
	const special = `*?[]\`
	first, last := strings.IndexAny(text, special), strings.LastIndexAny(text, special)
	if first < 0 {
		return glob{prefix: text, rest: func(name string) bool { return len(name) == len(text) }}
	}
	expression := sync.OnceValue(func() *regexp.Regexp {
		compiled, _ := regexp.Compile(`(?s)^` + bytewise(translate(text)) + `$`) // as in git, a malformed one matches nothing
		return compiled
	})
	return glob{text[:first], strings.TrimPrefix(text[last+1:], "/"), func(name string) bool {
		return expression() != nil && expression().MatchString(bytewise(name))
	}}
}

func (g glob) matches(name string) bool {
	return strings.HasPrefix(name, g.prefix) && strings.HasSuffix(name, g.suffix) && g.rest(name)
}

// bytewise makes each byte a character, since git's ? and classes match bytes.
func bytewise(text string) string {
	wide := make([]rune, len(text))
	for i := range len(text) {
		wide[i] = rune(text[i])
	}
	return string(wide)
}

func translate(text string) string {
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '*':
			rest := strings.TrimLeft(text[i:], "*")
			spansFolders := len(text[i:])-len(rest) > 1 && (i == 0 || text[i-1] == '/')
			i = len(text) - len(rest) - 1
			switch {
			case spansFolders && rest == "":
				out.WriteString(`.*`)
			case spansFolders && rest[0] == '/':
				out.WriteString(`(?:.*/)?`)
				i++
			default:
				out.WriteString(`[^/]*`)
			}
		case '?':
			out.WriteString(`[^/]`)
		case '[':
			class, size := translateClass(text[i:])
			out.WriteString(class)
			i += size - 1
		case '\\':
			if i++; i == len(text) {
				return `\z.` // nothing
			}
			fallthrough
		default:
			out.WriteString(regexp.QuoteMeta(text[i : i+1]))
		}
	}
	return out.String()
}

// translateClass returns the class that text starts with, and its length there.
func translateClass(text string) (class string, size int) {
	class, start := "[", 1
	if strings.HasPrefix(text, "[!") || strings.HasPrefix(text, "[^") {
		class, start = "[^/", 2
	}
	for i := start; i < len(text); i++ {
		switch c := text[i]; {
		case c == ']' && i > start:
			return class + "]", i + 1
		case strings.HasPrefix(text[i:], "[:") && strings.Contains(text[i:], ":]"):
			end := i + strings.Index(text[i:], ":]") + 1
			class, i = class+text[i:end+1], end
		case c == '-' && i > start:
			class += "-"
		default:
			if c == '\\' && i+1 < len(text) {
				i++
			}
			class += strings.Replace(regexp.QuoteMeta(text[i:i+1]), "-", `\-`, 1)
		}
	}
	return `\z.`, len(text)
}

package gitdir

import (
	"strings"

	"github.com/playhead/playhead/internal/smallfile"
)

// A Setting has its section and name in lower case, as in "remote.Origin.url".
type Setting struct{ Key, Value string }

// A Config is settings, in the order of their lines.
type Config []Setting

// Last returns the value that counts for a key.
func (c Config) Last(key string) (value string) {
	for _, setting := range c {
		if setting.Key == key {
			value = setting.Value
		}
	}
	return value
}

// Includes reports whether a setting names another file of settings, and when
// that is read: always, if the condition is empty.
func (s Setting) Includes() (condition string, includes bool) {
	rest, isPath := strings.CutSuffix(s.Key, ".path")
	condition, conditional := strings.CutPrefix(rest, "includeif.")
	if !conditional {
		return "", s.Key == "include.path"
	}
	return condition, isPath
}

// ReadConfig reads one file of settings.
func ReadConfig(path string) Config { return parseConfig(smallfile.Read(path)) }

// parseConfig reads the syntax of git-config(1), and skips what it cannot read.
func parseConfig(text string) (config Config) {
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
	section := ""
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		switch text[0] {
		case '#', ';':
			_, text, _ = strings.Cut(text, "\n")
		case '[':
			var header string
			header, text = unquote(text[1:], ']')
			name, subsection, has := strings.Cut(header, " ")
			if section = strings.ToLower(name); has {
				section += "." + strings.TrimSpace(subsection)
			}
		default:
			end := strings.IndexAny(text+"\n", "=\n#;")
			name, value := strings.ToLower(strings.TrimSpace(text[:end])), "true"
			if text = text[end:]; strings.HasPrefix(text, "=") {
				value, text = unquote(text[1:], '\n')
			}
			config = append(config, Setting{section + "." + name, value})
		}
	}
	return config
}

// unquote unquotes text up to an end that is not in quotes.
func unquote(text string, end byte) (value, rest string) {
	var out []byte
	quoted, solid := false, 0 // solid is the length without trailing space
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\n', !quoted && c == end:
			return string(out[:solid]), text[i+1:]
		case !quoted && (c == '#' || c == ';'):
			return string(out[:solid]), text[i:]
		case !quoted && (c == ' ' || c == '\t'):
			if len(out) > 0 {
				out = append(out, ' ')
			}
			continue
		case c == '"':
			quoted = !quoted
		case c == '\\' && i+1 < len(text):
			i++
			if at := strings.IndexByte("ntb", text[i]); at >= 0 {
				out = append(out, "\n\t\b"[at])
			} else if text[i] != '\n' {
				out = append(out, text[i])
			}
		default:
			out = append(out, c)
		}
		solid = len(out)
	}
	return string(out[:solid]), ""
}

// String writes the settings as git reads them.
func (c Config) String() string {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace
	var text strings.Builder
	for _, setting := range c {
		dot := strings.LastIndexByte(setting.Key, '.')
		section, subsection, has := strings.Cut(setting.Key[:dot], ".")
		if has {
			section += ` "` + escape(subsection) + `"`
		}
		text.WriteString("[" + section + "]\n\t" + setting.Key[dot+1:] + ` = "` + escape(setting.Value) + "\"\n")
	}
	return text.String()
}

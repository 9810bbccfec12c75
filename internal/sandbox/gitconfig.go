package sandbox

import "strings"

// A gitSetting has its section and name in lower case, as in "remote.Origin.url".
type gitSetting struct{ key, value string }

type gitConfig []gitSetting

func (c gitConfig) last(key string) (value string) {
	for _, setting := range c {
		if setting.key == key {
			value = setting.value
		}
	}
	return value
}

// includes reports whether a setting names another file of settings, and when
// that is read: always, if the condition is empty.
func (s gitSetting) includes() (condition string, includes bool) {
	rest, isPath := strings.CutSuffix(s.key, ".path")
	condition, conditional := strings.CutPrefix(rest, "includeif.")
	if !conditional {
		return "", s.key == "include.path"
	}
	return condition, isPath
}

func readGitConfig(path string) gitConfig { return parseGitConfig(readSmall(path)) }

// parseGitConfig reads the syntax of git-config(1), and skips what it cannot read.
func parseGitConfig(text string) (config gitConfig) {
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
	section := ""
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		switch text[0] {
		case '#', ';':
			_, text, _ = strings.Cut(text, "\n")
		case '[':
			var header string
			header, text = gitValue(text[1:], ']')
			name, subsection, has := strings.Cut(header, " ")
			if section = strings.ToLower(name); has {
				section += "." + strings.TrimSpace(subsection)
			}
		default:
			end := strings.IndexAny(text+"\n", "=\n#;")
			name, value := strings.ToLower(strings.TrimSpace(text[:end])), "true"
			if text = text[end:]; strings.HasPrefix(text, "=") {
				value, text = gitValue(text[1:], '\n')
			}
			config = append(config, gitSetting{section + "." + name, value})
		}
	}
	return config
}

// gitValue unquotes text up to an end that is not in quotes.
func gitValue(text string, end byte) (value, rest string) {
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
func (c gitConfig) String() string {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace
	var text strings.Builder
	for _, setting := range c {
		dot := strings.LastIndexByte(setting.key, '.')
		section, subsection, has := strings.Cut(setting.key[:dot], ".")
		if has {
			section += ` "` + escape(subsection) + `"`
		}
		text.WriteString("[" + section + "]\n\t" + setting.key[dot+1:] + ` = "` + escape(setting.value) + "\"\n")
	}
	return text.String()
}

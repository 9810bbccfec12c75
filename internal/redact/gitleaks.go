package redact

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/playhead/playhead/internal/smallfile"
	"github.com/playhead/playhead/internal/trace"
)

// readGitleaks returns the rules of a gitleaks file that look at content. Its
// allowlists are left out: they would only let more through.
func readGitleaks(path string) ([]trace.Redaction, error) {
	text := smallfile.Read(path)
	if text == "" {
		return nil, fmt.Errorf("the gitleaks file %s is missing, empty or unreadable", path)
	}
	var file struct {
		Rules []struct {
			ID          string
			Regex       string
			SecretGroup int
			Entropy     float64
			Keywords    []string
		}
	}
	if err := toml.Unmarshal(smallfile.AsUTF8([]byte(text)), &file); err != nil {
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := syntax.Position()
			path = fmt.Sprintf("%s:%d", path, line)
		}
		return nil, fmt.Errorf("%s: this is no gitleaks rules file: %w", path, err)
	}
	var rules []trace.Redaction
	for i, entry := range file.Rules {
		if entry.Regex == "" {
			continue
		}
		rule := trace.Redaction{Pattern: "/" + entry.Regex + "/", Gitleaks: cmp.Or(entry.ID, fmt.Sprint(i+1)), Group: entry.SecretGroup, Entropy: entry.Entropy}
		for _, keyword := range entry.Keywords {
			rule.Keywords = append(rule.Keywords, strings.ToLower(keyword))
		}
		if _, err := compile(rule); err != nil {
			return nil, fmt.Errorf("%s: rule %q: %w", path, rule.Gitleaks, err)
		}
		rules = append(rules, rule)
	}
	if len(rules) == 0 {
		return nil, fmt.Errorf("%s has no [[rules]] with a regex; [extend] is not followed, so name the file that has them", path)
	}
	return rules, nil
}

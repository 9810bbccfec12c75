package telemetry

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"strings"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/telemetry/endpoint"
	"github.com/playhead/playhead/internal/trace"
)

// privacy hides who made a run and where, if the settings ask for that.
type privacy struct {
	strict bool
	salt   string
}

func newPrivacy(settings config.Telemetry) (privacy, error) {
	if !settings.StrictPrivacy {
		return privacy{}, nil
	}
	salt, err := endpoint.Reveal(settings.Salt)
	if err != nil {
		return privacy{}, fmt.Errorf("the salt: %w", err)
	}
	return privacy{true, salt}, nil
}

// hide gives a name the same hash on each machine that has the salt. Without
// one, whoever can guess the name can confirm it.
func (p privacy) hide(name string) string {
	if !p.strict || name == "" {
		return name
	}
	mac := hmac.New(sha256.New, []byte(p.salt))
	mac.Write([]byte(strings.ToLower(name)))
	return hex.EncodeToString(mac.Sum(nil)[:8])
}

// rules keep texts from spelling out what the attributes hash.
func (p privacy) rules(o origin, run trace.Run, events []trace.Event) []config.Redaction {
	if !p.strict {
		return nil
	}
	rules := []config.Redaction{{Pattern: "email"}}
	names := []string{o.Remote, o.Repository, o.User, run.Home}
	for _, event := range events {
		names = append(names, event.By)
	}
	seen := map[string]bool{}
	for _, name := range names {
		const shortest, longest = 3, 1000 // a shorter one is in too many other words
		if len(name) >= shortest && len(name) <= longest && !seen[name] {
			seen[name] = true
			rules = append(rules, config.Redaction{Pattern: "/(?i)" + regexp.QuoteMeta(strings.ToValidUTF8(name, "")) + "/"})
		}
	}
	return rules
}

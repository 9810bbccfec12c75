package runner

import (
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/provider"
	"github.com/playhead/playhead/internal/secret"
	"github.com/playhead/playhead/internal/tape"
)

// provideKeys notes which keys the agent has. A replay has placeholders for them,
// and for those that the recording had and that are now missing, since most
// programs do not start without one. A fork keeps the real ones.
func (r *run) provideKeys() error {
	own, env := r.launch.Own, r.launch.Env
	var wanted []string
	if r.playback != nil {
		wanted = r.Recording.Wiring.Keys
		if r.playback.Uses("bedrock") && !slices.Contains(wanted, "AWS_BEARER_TOKEN_BEDROCK") {
			wanted = slices.Concat(wanted, []string{"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"})
			if found, err := r.provideAWSLogin(); err != nil {
				return err
			} else if found { // a placeholder would beat it
				wanted = slices.DeleteFunc(wanted, func(name string) bool { return strings.HasPrefix(name, "AWS_") })
			}
		}
	}
	for _, known := range provider.All() {
		for _, name := range known.KeyVars {
			if env[name] == "" && slices.Contains(wanted, name) || r.isOnlyReplay() && !r.KeepKeys && isKey(name, env[name]) {
				env[name] = tape.Placeholder
			}
			if (own[name] != "" || env[name] != "") && !slices.Contains(r.record.Wiring.Keys, name) {
				r.record.Wiring.Keys = append(r.record.Wiring.Keys, name)
			}
		}
	}
	if r.playback != nil && r.playback.Uses("vertex") {
		return r.provideGoogleLogin()
	}
	return nil
}

// isKey reports whether a variable holds a provider's key. A short one is not masked
// in the recording, so a placeholder would not match it.
func isKey(name, value string) bool {
	return len(value) >= secret.MinLength && slices.ContainsFunc(provider.All(), func(p provider.Provider) bool { return slices.Contains(p.KeyVars, name) })
}

package runner

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/playhead/playhead/internal/provider"
	"github.com/playhead/playhead/internal/secret"
	"github.com/playhead/playhead/internal/smallfile"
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

// provideGoogleLogin gives Google's libraries a login to refresh. In a replay the
// sidecar answers for it, and a fork has a copy of the person's.
func (r *run) provideGoogleLogin() error {
	const variable = "GOOGLE_APPLICATION_CREDENTIALS"
	var login string
	if r.Fork != nil {
		login = smallfile.Read(cmp.Or(r.launch.Own[variable], filepath.Join(r.launch.Own["HOME"], ".config/gcloud/application_default_credentials.json")))
	}
	if login != "" && !r.asOutside() {
		return nil // the sandbox's settings decide whether it is in reach
	}
	login = cmp.Or(login, fmt.Sprintf(`{"type":"authorized_user","client_id":%[1]q,"client_secret":%[1]q,"refresh_token":%[1]q}`, tape.Placeholder))
	r.launch.Env[variable] = filepath.Join(r.launch.Scratch, "google-login.json")
	return os.WriteFile(r.launch.Env[variable], []byte(login), 0o600)
}

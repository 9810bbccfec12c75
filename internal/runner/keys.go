package runner

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"github.com/playhead/playhead/internal/provider"
	"github.com/playhead/playhead/internal/tape"
)

// provideKeys notes which keys the agent has. In a replay it gives placeholders
// for those that the recording had and that are now missing, since most
// programs do not start without one.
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
			if own[name] == "" && slices.Contains(wanted, name) {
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

// provideGoogleLogin gives Google's libraries a login to refresh, which the
// sidecar answers, unless they have the user's.
func (r *run) provideGoogleLogin() error {
	const variable = "GOOGLE_APPLICATION_CREDENTIALS"
	path := r.launch.Own[variable]
	if path == "" {
		path = filepath.Join(r.launch.Own["HOME"], ".config", "gcloud", "application_default_credentials.json")
	}
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	login, err := json.Marshal(map[string]string{
		"type": "authorized_user", "client_id": tape.Placeholder, "client_secret": tape.Placeholder, "refresh_token": tape.Placeholder,
	})
	if err != nil {
		return err
	}
	r.launch.Env[variable] = filepath.Join(r.launch.Scratch, "google-login.json")
	return os.WriteFile(r.launch.Env[variable], login, 0o600)
}

package runner

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/playhead/playhead/internal/smallfile"
	"github.com/playhead/playhead/internal/tape"
)

// provideAWSLogin gives a fork the credentials that its recording could have
// found: the person's variables, and copies of their files. It reports whether there are any.
func (r *run) provideAWSLogin() (found bool, err error) {
	own, env := r.launch.Own, r.launch.Env
	if r.Fork == nil || !r.asOutside() {
		return false, nil // the sandbox's settings decide what is in reach
	}
	for _, name := range []string{"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"} {
		if own[name] != "" {
			env[name], found = own[name], true
		}
	}
	for variable, name := range map[string]string{"AWS_SHARED_CREDENTIALS_FILE": "credentials", "AWS_CONFIG_FILE": "config"} {
		if text := smallfile.Read(cmp.Or(own[variable], filepath.Join(own["HOME"], ".aws", name))); text != "" {
			env[variable], found = filepath.Join(r.launch.Scratch, "aws-"+name), true
			if err := os.WriteFile(env[variable], []byte(text), 0o600); err != nil {
				return false, err
			}
		}
	}
	return found, nil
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

package standin

import (
	"cmp"
	"errors"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/smallfile"
	"github.com/playhead/playhead/internal/vault"
)

const npmrcVariable = "NPM_CONFIG_USERCONFIG"

// ReadNpmrc returns the user's npm settings, as a program with env would find them.
func ReadNpmrc(env environ.Env) string {
	return smallfile.Read(cmp.Or(env.First("npm_config_userconfig", npmrcVariable), filepath.Join(env["HOME"], ".npmrc")))
}

// tellNpm writes settings with the outfit's tokens, if it has any for npm. Of
// two lines with one key, the later counts.
func (o Outfit) tellNpm(w Wardrobe) error {
	lines := o.npmLines(w)
	if len(lines) == 0 {
		return nil
	}
	if !w.Sandboxed || w.Inside {
		lines = slices.Insert(lines, 0, w.Npmrc)
	}
	// A cafile in any of npm's settings would shut out the run's authority.
	var roots []byte
	for _, path := range []string{w.Env["SSL_CERT_FILE"], w.Env["NODE_EXTRA_CA_CERTS"], npmSettings(w.Npmrc)["cafile"]} {
		more, _ := os.ReadFile(path) // a missing file gave npm no roots either
		roots = append(append(roots, more...), '\n')
	}
	rootsFile, npmrc := filepath.Join(w.Folder, "npm-roots.pem"), filepath.Join(w.Folder, ".npmrc")
	delete(w.Env, "npm_config_userconfig")
	w.Env[npmrcVariable] = npmrc
	return errors.Join(
		os.WriteFile(rootsFile, roots, 0o600),
		os.WriteFile(npmrc, []byte(strings.Join(lines, "\n")+"\ncafile="+rootsFile+"\n"), 0o600))
}

func npmSettings(npmrc string) map[string]string {
	settings := map[string]string{}
	for line := range strings.Lines(npmrc) {
		key, value, _ := strings.Cut(line, "=")
		settings[strings.TrimSpace(key)] = strings.Trim(value, " \t\r\n\"'")
	}
	return settings
}

func (o Outfit) npmLines(w Wardrobe) []string {
	var guessed, named []string
	for _, item := range o {
		for _, b := range item.Bindings {
			token := ":_authToken=" + item.Text
			chosen := registryLines(w.Npmrc, b)
			switch {
			case b.Registry != nil:
				named = append(named, strings.TrimPrefix(b.Registry.Scope+":registry=", ":")+b.Registry.URL, strings.TrimPrefix(b.Registry.URL, "https:")+token)
			case strings.HasPrefix(b.Host, "*"):
			case len(chosen) > 0 || strings.Contains(strings.ToUpper(item.Name), "NPM"):
				named = slices.Concat(named, chosen, tokenLines(chosen, b, token))
			case w.Sandboxed: // npm sends a token only to a host that it has for a registry
				guessed = append(guessed, tokenLines(nil, b, token)...)
			}
		}
	}
	return slices.Concat(guessed, named)
}

// registryLines returns the settings that name a registry at a binding's host, with no login in its URL.
func registryLines(npmrc string, b vault.Binding) (lines []string) {
	settings := npmSettings(npmrc)
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		registry, err := url.Parse(settings[key])
		isChoice := key == "registry" || strings.HasPrefix(key, "@") && strings.HasSuffix(key, ":registry")
		if isChoice && err == nil && registry.Scheme == "https" && b.Covers(registry.Hostname(), cmp.Or(registry.Port(), "443")) {
			lines = append(lines, key+"=https://"+registry.Host+strings.TrimSuffix(registry.EscapedPath(), "/")+"/")
		}
	}
	return lines
}

// tokenLines gives the token to a whole host, and to each registry there: not every client looks upward.
func tokenLines(registries []string, b vault.Binding, token string) []string {
	lines := []string{"//" + b.Address() + "/" + token}
	for _, line := range registries {
		_, address, _ := strings.Cut(line, "=https:")
		lines = append(lines, address+token)
	}
	return lines
}

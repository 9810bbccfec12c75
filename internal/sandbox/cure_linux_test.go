package sandbox

import (
	"strings"
	"testing"
)

func TestCureFollowsTheKernelsSettings(t *testing.T) {
	for setting, wants := range map[string][]string{
		"kernel/apparmor_restrict_unprivileged_userns=1": {`profile playhead "/my tools/playhead"`, "userns,", "apparmor_parser -r /etc/apparmor.d/playhead"},
		"kernel/unprivileged_userns_clone=0":             {"sysctl kernel.unprivileged_userns_clone=1"},
		"user/max_user_namespaces=0":                     {"sysctl user.max_user_namespaces="},
		"user/max_user_namespaces=100":                   {"container"},
	} {
		cure := cureFor("/my tools/playhead", func(name string) string { return strings.TrimPrefix(setting, name+"=") })
		for _, want := range wants {
			if !strings.Contains(cure, want) {
				t.Errorf("with %s, want %q in:\n%s", setting, want, cure)
			}
		}
	}
}

package sandbox

import (
	"fmt"
	"os"
	"strings"
)

func namespaceCure() string {
	binary, err := os.Executable()
	if err != nil {
		binary = "/path/of/playhead"
	}
	return cureFor(binary, func(setting string) string { return strings.TrimSpace(readSmall("/proc/sys/" + setting)) })
}

// cureFor goes by the kernel's settings, since every cause gives much the same error.
func cureFor(binary string, sysctl func(string) string) string {
	switch {
	case sysctl("kernel/apparmor_restrict_unprivileged_userns") == "1":
		return fmt.Sprintf(`AppArmor restricts user namespaces here, as on Ubuntu 24.04. To allow them for playhead alone:

sudo tee /etc/apparmor.d/playhead <<'EOF'
abi <abi/4.0>,
include <tunables/global>
profile playhead %q flags=(unconfined) {
  userns,
}
EOF
sudo apparmor_parser -r /etc/apparmor.d/playhead`, binary)
	case sysctl("kernel/unprivileged_userns_clone") == "0":
		return "user namespaces are switched off here: allow them with `sudo sysctl kernel.unprivileged_userns_clone=1`"
	case sysctl("user/max_user_namespaces") == "0":
		return "user namespaces are switched off here: allow them with `sudo sysctl user.max_user_namespaces=15000`"
	}
	return "the sandbox needs Linux 5.12 or later, with user namespaces. A container must allow them and a fresh /proc: " +
		"for Docker, `--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined`"
}

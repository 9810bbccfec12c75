package sandbox

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/playhead/playhead/internal/smallfile"
)

func namespaceCure() string {
	binary, err := os.Executable()
	if err != nil {
		binary = "/path/of/playhead"
	}
	return cureFor(binary, readSysctl)
}

func readSysctl(setting string) string {
	return strings.TrimSpace(smallfile.Read("/proc/sys/" + setting))
}

// userNamespacesAreOff is asked beforehand, since the kernel's own answer is
// "no space left on device".
func userNamespacesAreOff() bool {
	return readSysctl("user/max_user_namespaces") == "0" || readSysctl("kernel/unprivileged_userns_clone") == "0" && !isAdmin()
}

// isAdmin reports whether this process may make namespaces without a user namespace.
func isAdmin() bool {
	var sets [2]unix.CapUserData
	err := unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &sets[0])
	return err == nil && sets[0].Effective&(1<<unix.CAP_SYS_ADMIN) != 0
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
		return "allow user namespaces with `sudo sysctl kernel.unprivileged_userns_clone=1`"
	case sysctl("user/max_user_namespaces") == "0":
		return "allow user namespaces with `sudo sysctl user.max_user_namespaces=15000`"
	}
	return "the sandbox needs Linux 5.12 or later, with user namespaces. A container must allow them and a fresh /proc: " +
		"for Docker, `--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined`"
}

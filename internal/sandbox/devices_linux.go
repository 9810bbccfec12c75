package sandbox

import (
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// mountDevices gives the new root the harmless devices, and terminals of its own.
func mountDevices() error {
	const dev = staging + "/dev/"
	for _, folder := range []string{"pts", "shm"} {
		if err := os.MkdirAll(dev+folder, 0o755); err != nil {
			return err
		}
	}
	for _, name := range []string{"null", "zero", "full", "random", "urandom", "tty"} {
		if err := unix.Mknod(dev+name, unix.S_IFREG|0o600, 0); err != nil {
			return err
		}
		// The device can still be written, but root cannot change its mode.
		if err := bindReadOnly("/dev/"+name, dev+name); err != nil {
			return err
		}
	}
	for name, target := range map[string]string{
		"ptmx": "pts/ptmx", "fd": "/proc/self/fd", "stdin": "/proc/self/fd/0", "stdout": "/proc/self/fd/1", "stderr": "/proc/self/fd/2",
	} {
		if err := os.Symlink(target, dev+name); err != nil {
			return err
		}
	}
	if err := mountTmpfs(dev+"shm", "mode=1777"); err != nil {
		return err
	}
	return unix.Mount("devpts", dev+"pts", "devpts", unix.MS_NOSUID|unix.MS_NOEXEC, "newinstance,ptmxmode=0666,mode=0620")
}

// mountProc must run while the host's /proc is still attached.
func mountProc() error {
	const proc = staging + "/proc/"
	if err := os.Mkdir(proc, 0o755); err != nil {
		return err
	}
	if err := unix.Mount("proc", proc, "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""); err != nil {
		return err
	}
	// The loopback is the agent's own, so it may use any port. Failing that, it
	// has those from 1024 up.
	_ = os.WriteFile(proc+"sys/net/ipv4/ip_unprivileged_port_start", []byte("0"), 0)
	if !startedByRoot() {
		return nil
	}
	// Root owns the kernel's settings, and needs no capability to write them.
	// The price of covering them is that a nested sandbox cannot mount /proc.
	entries, err := os.ReadDir(proc)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.Type()&os.ModeSymlink != 0 || strings.Trim(entry.Name(), "0123456789") == "" {
			continue
		}
		if info, err := entry.Info(); err != nil || info.IsDir() || info.Mode()&0o200 != 0 {
			if err := bindReadOnly(proc+entry.Name(), proc+entry.Name()); err != nil {
				return err
			}
		}
	}
	return nil
}

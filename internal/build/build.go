// Package build says which playhead this is.
package build

import "runtime/debug"

// Version returns what the Go toolchain stamped into the binary.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}

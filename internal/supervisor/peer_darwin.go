package supervisor

import "net/netip"

// PeerOf finds nobody: macOS names the peer of a Unix socket only.
func PeerOf(_, _ netip.AddrPort) (found, isOurs bool) { return false, false }

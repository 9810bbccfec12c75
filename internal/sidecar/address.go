package sidecar

import (
	"net"
	"net/netip"
	"slices"
	"strings"
)

// isPublic reports whether an address belongs to the internet at large.
func isPublic(ip netip.Addr) bool {
	ip = ip.Unmap().WithZone("")
	within := func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(ip) }
	bytes := ip.As16()
	switch {
	case within("64:ff9b::/96"): // NAT64: all of IPv4 is here on a network that has none
		return isPublic(netip.AddrFrom4([4]byte(bytes[12:])))
	case ip.Is6():
		return within("2000::/3") && !slices.ContainsFunc([]string{
			"2001::/23", "2002::/16", // Teredo, benchmarks and 6to4
			"2001:db8::/32", "3fff::/20", // documentation
		}, within)
	}
	return ip.IsGlobalUnicast() && !ip.IsPrivate() && !slices.ContainsFunc([]string{
		"0.0.0.0/8", "192.0.0.0/24", "240.0.0.0/4", // reserved
		"100.64.0.0/10", "198.18.0.0/15", // carriers and VPNs
		"192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24", // documentation
		"168.63.129.16/32", // Azure's agent on each of its machines
	}, within)
}

// isOwn reports whether this machine has the address. A public one leads to the
// same servers as loopback does, and past the firewall.
func isOwn(ip netip.Addr) bool {
	addresses, _ := net.InterfaceAddrs()
	return slices.ContainsFunc(addresses, func(a net.Addr) bool {
		network, ok := a.(*net.IPNet)
		return ok && network.IP.Equal(ip.AsSlice())
	})
}

// isPlainName refuses what some resolver would read as an address or as another
// name: 127.1, 0x7f000001, and letters outside ASCII.
func isPlainName(name string) bool {
	last := name[strings.LastIndexByte(name, '.')+1:]
	return strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_.") == "" &&
		strings.Trim(last, "0123456789") != "" && !strings.HasPrefix(last, "0x")
}

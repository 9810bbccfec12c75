package supervisor

import (
	"encoding/binary"
	"fmt"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
)

// PeerOf asks the kernel which process of this host's runs has the client's end
// of a TCP connection, in whatever network. It also reports whether that process
// runs this very program.
func PeerOf(client, server netip.AddrPort) (found, isOurs bool) {
	self, _ := os.Stat("/proc/self/exe")
	pids := readProcessTree().below(os.Getpid())
	inodes := map[string]string{} // by network
	for _, pid := range slices.Backward(pids) {
		proc := "/proc/" + strconv.Itoa(pid)
		network, err := os.Readlink(proc + "/ns/net")
		if err != nil {
			continue
		}
		if _, looked := inodes[network]; !looked {
			inodes[network] = socketInode(proc, client, server)
		}
		if inodes[network] != "" && holds(proc, "socket:["+inodes[network]+"]") {
			program, _ := os.Stat(proc + "/exe")
			return true, os.SameFile(program, self)
		}
	}
	return false, false
}

func socketInode(proc string, client, server netip.AddrPort) string {
	table, _ := os.ReadFile(proc + "/net/tcp")
	for line := range strings.Lines(string(table)) {
		if fields := strings.Fields(line); len(fields) > 9 && fields[1] == asInTable(client) && fields[2] == asInTable(server) {
			return fields[9]
		}
	}
	return ""
}

func asInTable(address netip.AddrPort) string {
	return fmt.Sprintf("%08X:%04X", binary.NativeEndian.Uint32(address.Addr().Unmap().AsSlice()), address.Port())
}

func holds(proc, target string) bool {
	open, _ := os.ReadDir(proc + "/fd")
	return slices.ContainsFunc(open, func(fd os.DirEntry) bool {
		link, _ := os.Readlink(proc + "/fd/" + fd.Name())
		return link == target
	})
}

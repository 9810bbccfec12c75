package capture

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
)

const (
	connectionsFile = "connections"
	// maxConnectionBytes is room for some fifty thousand connections.
	maxConnectionBytes = 1 << 20
)

// DirectConnections returns the host:port of each connection that the modules
// in folder saw pass the sidecar by. The agent can write their file, or put
// something else in its place, so whatever is no address is left out.
func DirectConnections(folder string) []string {
	file, err := os.OpenFile(filepath.Join(folder, connectionsFile), os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	text, _ := io.ReadAll(io.LimitReader(file, maxConnectionBytes)) // what was read still counts
	if len(text) == 0 {
		return nil
	}
	wholeLine := regexp.MustCompile(`^([a-z0-9_.-]{1,254}|\[[0-9a-f:.]{2,45}(%[\w.-]{1,16})?\]):[0-9]{1,5}\n$`)
	var addresses []string
	for line := range strings.Lines(string(text)) {
		if wholeLine.MatchString(line) {
			addresses = append(addresses, strings.TrimSuffix(line, "\n"))
		}
	}
	return addresses
}

package testkit

import (
	"net"
	"os"
	"testing"
)

func TestMain(m *testing.M) { os.Exit(Main(m)) }

func TestIsolateLeavesOnlyLoopback(t *testing.T) {
	t.Run("a (sub)test", func(t *testing.T) {
		if !Isolate(t) {
			return
		}
		links, err := net.Interfaces()
		if err != nil {
			t.Fatal(err)
		}
		for _, link := range links {
			up, loopback := link.Flags&net.FlagUp != 0, link.Flags&net.FlagLoopback != 0
			if up != loopback {
				t.Errorf("%s has the flags %v", link.Name, link.Flags)
			}
		}
	})
}

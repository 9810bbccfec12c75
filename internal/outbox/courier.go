package outbox

import (
	"os"
	"os/exec"
	"syscall"

	"github.com/playhead/playhead/store"
)

// Command is the hidden command that [Dispatch] starts. Its arguments are the
// store's folder and the project's root.
const Command = "deliver"

// Dispatch starts a courier: a process that outlives this one, tries once what
// is due, and ends. So a run is sent as it ends, though no worker is there and
// nobody waits. done is closed when the courier has ended.
func Dispatch(st *store.Store, root string) (done <-chan struct{}, err error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	// It has none of our streams, so that whoever reads those sees them end.
	courier := exec.Command(self, Command, st.Dir(), root)
	courier.Dir, courier.SysProcAttr = root, &syscall.SysProcAttr{Setsid: true}
	if err := courier.Start(); err != nil {
		return nil, err
	}
	ended := make(chan struct{})
	go func() {
		_ = courier.Wait() // what became of each delivery is in the store
		close(ended)
	}()
	return ended, nil
}

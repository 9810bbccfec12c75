package supervisor

import "os"

// A Guest writes a program's output to the user's terminal, and can take back
// the modes which that has set.
type Guest struct {
	Terminal *os.File
	settings screenSettings
}

func (g *Guest) Write(output []byte) (int, error) {
	g.settings.observe(output)
	return len(output), writeAll(g.Terminal, output)
}

// Undo turns off whatever the output has left on.
func (g *Guest) Undo() error {
	reset := g.settings.reset()
	g.settings = screenSettings{}
	return writeAll(g.Terminal, []byte(reset))
}

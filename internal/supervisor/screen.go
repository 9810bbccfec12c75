package supervisor

import (
	"bytes"
	"os"
	"strings"
	"sync"
)

// A screen writes to the user's terminal, and knows what that has left on it.
type screen struct {
	terminal *os.File
	link     *link

	mu        sync.Mutex
	settings  screenSettings
	announced string // the reset that the supervisor has
	midLine   bool

	// Apart from mu, so that a stalled terminal does not hold up the keyboard.
	echoMu sync.Mutex
	echo   []byte
}

// show writes output of the agent's terminal.
func (s *screen) show(data []byte) error {
	if data = s.withoutEcho(data); len(data) == 0 {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.settings.observe(data) {
		s.announce()
	}
	s.midLine = data[len(data)-1] != '\n'
	return s.write(data)
}

func (s *screen) announce() {
	if reset := s.settings.reset(); reset != s.announced {
		s.announced = reset
		s.link.order(order{Screen: &screenReset{reset}})
	}
}

// notify writes a line of our own, starting at the left margin.
func (s *screen) notify(line string) { s.prompt(line + "\n") }

// prompt is notify for text whose last line is yet to be ended.
func (s *screen) prompt(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.midLine {
		text = "\n" + text
	}
	s.midLine = false
	_ = s.write([]byte(strings.ReplaceAll(text, "\n", "\r\n")))
}

// echoKeys shows what is typed after a prompt.
func (s *screen) echoKeys(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = s.write([]byte(text))
}

// reset turns off whatever the agent left on.
func (s *screen) reset() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if reset := s.settings.reset(); reset != "" {
		_ = s.write([]byte(reset))
	}
}

// write takes data whose newlines are already translated.
func (s *screen) write(data []byte) error {
	if mode, err := getMode(s.terminal); err == nil && addsReturns(mode) {
		data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	}
	return writeAll(s.terminal, data)
}

// skipEcho says that the agent's terminal is about to echo text which the
// user's has shown already.
func (s *screen) skipEcho(text []byte) {
	s.echoMu.Lock()
	defer s.echoMu.Unlock()
	s.echo = append(s.echo, text...)
}

// withoutEcho gives up if other output comes first. A line shown twice is
// better than output lost.
func (s *screen) withoutEcho(data []byte) []byte {
	s.echoMu.Lock()
	defer s.echoMu.Unlock()
	n := min(len(data), len(s.echo))
	if !bytes.Equal(data[:n], s.echo[:n]) {
		s.echo = nil
		return data
	}
	s.echo = s.echo[n:]
	return data[n:]
}

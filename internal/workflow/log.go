package workflow

import (
	"bytes"
	"io"
	"os"
	"regexp"
	"strings"
	"sync"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/redact"
	"github.com/playhead/playhead/internal/secret"
	"github.com/playhead/playhead/internal/termtext"
)

const (
	keptOutput  = 256 << 10 // of a program's, so that a secret at the edge of what is shown is still seen whole
	shownOutput = 8 << 10   // in an event, and to the agent
)

// A masker makes text fit for a log. It is safe for concurrent use.
type masker struct {
	known   *secret.Set
	colours *regexp.Regexp

	mu     sync.Mutex
	shapes *redact.Redactor
}

// newMasker has the secrets rules, with the settings' additions, and the credentials in the environment.
func newMasker(settings config.Config) (*masker, error) {
	rules := []config.Redaction{{Pattern: "secrets"}}
	for _, rule := range settings.Redactions {
		if rule.Gitleaks != "" && rule.Path == "" {
			rules = append(rules, rule)
		}
	}
	shapes, err := redact.New(rules)
	return &masker{known: secret.NewSet("", os.Environ()), colours: regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]|\r+(?m:$)`), shapes: shapes}, err
}

func (m *masker) mask(text string) string {
	text = m.known.MaskString(m.colours.ReplaceAllString(text, ""))
	m.mu.Lock()
	defer m.mu.Unlock()
	return termtext.Escape(m.shapes.Text(text))
}

// capture gives run a file to write to, and returns the end of what it wrote,
// masked. If live is not nil, it gets all of it as it comes, in whole lines.
func (m *masker) capture(live func(text string), run func(output *os.File) error) (string, error) {
	readEnd, writeEnd, err := os.Pipe()
	if err != nil {
		return "", err
	}
	defer readEnd.Close()
	l := &log{masker: m, live: live}
	var reading sync.WaitGroup
	reading.Go(func() { _, _ = io.Copy(l, readEnd) }) // a log takes everything
	err = run(writeEnd)
	writeEnd.Close()
	reading.Wait()
	l.release(len(l.held))
	return m.mask(string(l.kept)), err
}

// A log takes one program's output.
type log struct {
	*masker
	live       func(string)
	kept, held []byte
}

func (l *log) Write(data []byte) (int, error) {
	if l.kept = append(l.kept, data...); len(l.kept) > 2*keptOutput {
		l.kept = append(l.kept[:0], l.kept[len(l.kept)-keptOutput:]...)
	}
	if l.live == nil {
		return len(data), nil
	}
	l.held = append(l.held, data...)
	end := bytes.LastIndexByte(l.held, '\n') + 1
	// A private key is known only when it is whole.
	if begin := bytes.LastIndex(l.held[:end], []byte("-----BEGIN")); begin >= 0 && !bytes.Contains(l.held[begin:end], []byte("-----END")) {
		end = bytes.LastIndexByte(l.held[:begin], '\n') + 1
	}
	if len(l.held)-end > keptOutput {
		end = len(l.held)
	}
	l.release(end)
	return len(data), nil
}

func (l *log) release(end int) {
	if end > 0 {
		l.live(l.mask(string(l.held[:end])))
		l.held = append(l.held[:0], l.held[end:]...)
	}
}

// ending returns the last lines of a text that fit a size.
func ending(text string, size int) string {
	if text = strings.TrimRight(text, " \n"); len(text) <= size {
		return text
	}
	text = text[len(text)-size:]
	if _, lines, found := strings.Cut(text, "\n"); found {
		text = lines
	}
	return "…\n" + strings.ToValidUTF8(text, "")
}

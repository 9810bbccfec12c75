package pack

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/chunk"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// A Pack is one that has passed every check. It is not safe for concurrent use.
type Pack struct {
	location string
	files    *container
	text     []byte // of run.json
	header   runFile
}

// Open checks all of the pack in a folder or a zip. An error names the file and
// the line that are at fault.
func Open(location string) (*Pack, error) {
	p, err := open(location)
	if err != nil {
		return nil, fmt.Errorf("pack %s: %w", location, err)
	}
	return p, nil
}

func open(location string) (*Pack, error) {
	files, err := openContainer(location)
	if err != nil {
		return nil, err
	}
	p := &Pack{location: location, files: files}
	if err = p.readHeader(); err == nil {
		err = p.pass(nil, nil)
	}
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

// Close releases the pack.
func (p *Pack) Close() error { return p.files.Close() }

// Run returns the run as the pack describes it.
func (p *Pack) Run() trace.Run { return p.header.run() }

// Scope returns how much of the workspace the pack has.
func (p *Pack) Scope() Scope {
	if p.header.Files == nil {
		return None
	}
	return p.header.Files.Scope
}

// HasSession reports whether the pack has its agent's own session.
func (p *Pack) HasSession() bool { return len(p.header.Sessions) > 0 }

// Import stores the run under a name, or none, and returns it. If it fails, the store is as it was.
func (p *Pack) Import(st *store.Store, name string) (trace.Run, error) {
	run := p.Run()
	run.Name = name
	err := st.Import(&run, func(w *store.Writer) error {
		if err := p.pass(st, w); err != nil {
			return fmt.Errorf("pack %s: %w", p.location, err)
		}
		return st.AddEvent(run.ID, p.header.events()...)
	})
	return run, err
}

func (p *Pack) readHeader() (err error) {
	if p.text, err = p.files.read(runName); err != nil {
		return err
	}
	p.text = withoutByteOrderMark(p.text)
	// A later format may have other types under the same names.
	if given := gjson.GetBytes(p.text, "playhead_pack"); given.Type == gjson.Number && given.Num > version {
		return p.locate(fieldError{"playhead_pack", fmt.Errorf("this playhead reads format %d and not %.20s: upgrade it", version, given.Raw)})
	}
	if offset, err := decodeJSON(p.text, &p.header); err != nil {
		return p.faultAt(offset, err)
	}
	if p.header.Version != version {
		return p.locate(fieldError{"playhead_pack", errors.New("it must be the format's version")})
	}
	return p.locate(p.header.check())
}

// locate gives a fault in run.json the line of its field, or of the nearest around that.
func (p *Pack) locate(err error) error {
	fault, isFault := errors.AsType[fieldError](err)
	if !isFault {
		return err
	}
	field := fault.field
	for field != "" && !gjson.GetBytes(p.text, field).Exists() {
		field = field[:max(0, strings.LastIndexByte(field, '.'))]
	}
	return p.faultAt(gjson.GetBytes(p.text, field).Index, err)
}

func (p *Pack) faultAt(offset int, err error) error {
	return fmt.Errorf("%s:%d: %w", runName, 1+bytes.Count(p.text[:min(offset, len(p.text))], []byte("\n")), err)
}

// A pass reads and checks all that run.json does not hold itself. With a writer it
// also stores it, so what is stored has been checked even if the files have changed.
type pass struct {
	*Pack
	store  *store.Store
	writer *store.Writer // nil to check only
	used   map[string]bool
	loaded int64
}

func (p *Pack) pass(st *store.Store, w *store.Writer) error {
	r := &pass{Pack: p, store: st, writer: w, used: map[string]bool{runName: true, callsName: true}}
	if err := r.readCalls(); err != nil {
		return err
	}
	for _, read := range []func() error{r.readOutput, r.readFiles, r.readSessions} {
		if err := read(); err != nil {
			return p.locate(err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.files.sizes)) {
		if !r.used[name] {
			return fmt.Errorf("%s: it is a stray, since nothing in the pack names it", name)
		}
	}
	return nil
}

// load returns the content that a ref stands for. A blob counts towards the pack's
// size each time, or a small pack could name a large one without end.
func (r *pass) load(reference ref) ([]byte, error) {
	form, sum, err := reference.parse()
	if err != nil {
		return nil, err
	}
	name := blobsName + "/" + sum
	size, listed := r.files.sizes[name]
	if !listed {
		return nil, fmt.Errorf("%s is missing", name)
	}
	if r.loaded += max(size, leastCounted); r.loaded > maxPackSize {
		return nil, fmt.Errorf("the pack unpacks to more than %d GiB, which is the limit", maxPackSize>>30)
	}
	blob, err := r.files.read(name)
	if err != nil {
		return nil, err
	}
	if blob = withLF(blob); nameOf(blob) != sum {
		return nil, fmt.Errorf("%s does not match its SHA-256, so it has been changed or damaged", name)
	}
	r.used[name] = true
	return decode(form, blob), nil
}

func nameOf(blob []byte) string { return fmt.Sprintf("%x", chunk.Of(blob).Sum) }

package brisk

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"testing"
)

func pipe(t *testing.T) (ends [2]*os.File, files [2]*File) {
	t.Helper()
	var err error
	if ends[0], ends[1], err = os.Pipe(); err != nil {
		t.Fatal(err)
	}
	for i, end := range ends {
		t.Cleanup(func() { end.Close() })
		if files[i], err = Open(end); err != nil {
			t.Fatal(err)
		}
	}
	return ends, files
}

func TestSmallAndLargeWritesArriveInOrder(t *testing.T) {
	ends, files := pipe(t)
	want := make([]byte, 4<<20)
	source := rand.NewChaCha8([32]byte{1})
	_, _ = source.Read(want)
	go func() {
		defer ends[1].Close()
		for random, rest := rand.New(source), want; len(rest) > 0; {
			n, err := files[1].Write(rest[:min(len(rest), 1<<random.IntN(19))])
			if err != nil {
				t.Error(err)
				return
			}
			rest = rest[n:]
		}
	}()
	if got, err := io.ReadAll(files[0]); err != nil || !bytes.Equal(got, want) {
		t.Errorf("read %d bytes of %d, and %v", len(got), len(want), err)
	}
}

func TestClosingEndsARead(t *testing.T) {
	ends, files := pipe(t)
	go ends[0].Close()
	if _, err := files[0].Read(make([]byte, 1)); err == nil || errors.Is(err, io.EOF) {
		t.Errorf("the read gave %v", err)
	}
}

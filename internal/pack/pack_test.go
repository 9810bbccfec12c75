package pack

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/playhead/playhead/internal/chunk"
	"github.com/playhead/playhead/internal/snapshot"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newStore(t testing.TB) *store.Store {
	t.Helper()
	st, err := store.Open(t.TempDir())
	check(t, err)
	t.Cleanup(func() { st.Close() })
	return st
}

// record stores a run that makes the requests, and writes a file before each.
func record(t testing.TB, st *store.Store, requests ...string) trace.Run {
	t.Helper()
	dir := t.TempDir()
	run := trace.Run{Kind: trace.Record, Command: []string{"agent"}, Started: time.Now(), Workspace: "/work/a", Files: trace.Files{Root: "/work/a"}}
	w, err := st.Begin(&run)
	check(t, err)
	defer w.Close()
	camera, splitter := snapshot.NewCamera(st, snapshot.Source{Dir: dir}), chunk.NewSplitter(func(b []byte) []byte { return b })
	for i, request := range requests {
		check(t, os.WriteFile(filepath.Join(dir, fmt.Sprint("file", i)), []byte(request), 0o600))
		_, err := camera.Take(w, i)
		check(t, err)
		call := trace.Call{
			N: i + 1, Kind: trace.ModelCall, Role: trace.Main, Provider: "anthropic", Origin: "https://api.anthropic.com",
			Method: "POST", Path: "/v1/messages", Status: 200, Ending: trace.Clean, Source: trace.Live,
		}
		check(t, w.AddCall(call, chunk.Request{Body: splitter.Split([]byte(request))}, chunk.Response{Body: []byte("{}")}))
	}
	check(t, w.AddOutput([]trace.Output{{Stream: trace.Resize, Data: []byte("80x24")}}))
	run.Status = trace.Finished
	check(t, w.Update(run))
	return run
}

func TestAnyContentSurvivesACheckoutWithCRLF(t *testing.T) {
	t.Parallel()
	pieces := rapid.SampledFrom([]string{"{", "}", "[", "]", `"`, `\`, "n", ",", " ", "\n", "\r", "\t", "%", "25", "0D", "\xff"})
	rapid.Check(t, func(t *rapid.T) {
		content := []byte(strings.Join(rapid.SliceOf(pieces).Draw(t, "content"), ""))
		form, blob := encode(content, true)
		if bytes.Contains(blob, crlf) {
			t.Fatalf("the blob %q holds CR LF", blob)
		}
		if back := decode(form, withLF(bytes.ReplaceAll(blob, []byte("\n"), crlf))); !bytes.Equal(back, content) {
			t.Fatalf("%q came back as %q", content, back)
		}
	})
}

func TestAnyHistoriesComeBackAsTheyWere(t *testing.T) {
	t.Parallel()
	turn := rapid.SampledFrom([]string{`{"a":1}`, `{"b":2}`, ` {"c":3}`, `{"a":1,"cache_control":{"type":"ephemeral"}}`, `{"d":"x\ny"}`})
	var requests []string
	for seed := range 3 * reach {
		requests = append(requests, `{"messages":[`+strings.Join(rapid.SliceOfN(turn, 0, 9).Example(seed), ",")+`]}`)
	}
	st, path := newStore(t), filepath.Join(t.TempDir(), "pack.zip")
	_, err := Write(t.Context(), st, record(t, st, requests...), path, Options{Scope: None})
	check(t, err)
	if got := importRequests(t, path); !slices.Equal(got, requests) {
		t.Errorf("got %q, want %q", got, requests)
	}
}

// importRequests returns nil for a pack that is refused. One that is not must
// be stored, be read back, and be packed again.
func importRequests(t *testing.T, path string) (requests []string) {
	t.Helper()
	p, err := Open(path)
	if err != nil {
		return nil
	}
	defer p.Close()
	st := newStore(t)
	run, err := p.Import(st, "")
	check(t, err)
	calls, err := st.Calls(run.ID)
	check(t, err)
	reader, err := st.Read(run.ID)
	check(t, err)
	defer reader.Close()
	for _, call := range calls {
		request, err := reader.Request(call.N)
		check(t, err)
		requests = append(requests, string(request.Body.Bytes()))
	}
	_, err = Write(t.Context(), st, run, filepath.Join(t.TempDir(), "again"), Options{Scope: p.Scope()})
	check(t, err)
	return requests
}

func samplePack(f *testing.F, name string) string {
	f.Helper()
	st, path := newStore(f), filepath.Join(f.TempDir(), name)
	run := record(f, st, `{"messages":[{"a":1,"cache_control":{"type":"ephemeral"}}]}`, `{"messages":[{"a":1},{"b":2}]}`)
	_, err := Write(f.Context(), st, run, path, Options{Scope: All})
	check(f, err)
	return path
}

func FuzzTexts(f *testing.F) {
	sample := samplePack(f, "pack")
	header, _ := os.ReadFile(filepath.Join(sample, runName))
	calls, _ := os.ReadFile(filepath.Join(sample, callsName))
	f.Add(header, calls)
	f.Fuzz(func(t *testing.T, header, calls []byte) {
		dir := t.TempDir()
		check(t, os.CopyFS(dir, os.DirFS(sample)))
		check(t, os.WriteFile(filepath.Join(dir, runName), header, 0o600))
		check(t, os.WriteFile(filepath.Join(dir, callsName), calls, 0o600))
		importRequests(t, dir)
	})
}

func FuzzZip(f *testing.F) {
	sample, err := os.ReadFile(samplePack(f, "pack.zip"))
	check(f, err)
	f.Add(sample)
	f.Fuzz(func(t *testing.T, archive []byte) {
		path := filepath.Join(t.TempDir(), "pack.zip")
		check(t, os.WriteFile(path, archive, 0o600))
		importRequests(t, path)
	})
}

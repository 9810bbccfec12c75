package vault

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"
)

// A memoryKeyring calls step before and after it does anything.
type memoryKeyring struct {
	mu      sync.Mutex
	keys    map[string]string
	step    func()
	refuses bool // to store a key
}

func (k *memoryKeyring) do(act func()) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.step()
	act()
	k.step()
}

func (k *memoryKeyring) get(id string) (key string, err error) {
	k.do(func() { key = k.keys[id] })
	if key == "" {
		err = errors.New("no such key")
	}
	return key, err
}

func (k *memoryKeyring) put(id, key string) error {
	if k.refuses {
		return errors.New("locked")
	}
	k.do(func() { k.keys[id] = key })
	return nil
}

func (k *memoryKeyring) delete(id string) error {
	k.do(func() { delete(k.keys, id) })
	return nil
}

type lab struct {
	testing.TB
	dir     string
	keyring *memoryKeyring
}

func newLab(t testing.TB) lab {
	return lab{t, t.TempDir(), &memoryKeyring{keys: map[string]string{}, step: func() {}}}
}

// vault returns the vault as a new process finds it.
func (l lab) vault() *Vault {
	v := In(l.dir)
	v.keyring = l.keyring
	return v
}

func (l lab) ok(err error) {
	l.Helper()
	if err != nil {
		l.Fatal(err)
	}
}

func (l lab) fails(err error, want string) {
	l.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		l.Errorf("the error is %v, want %q", err, want)
	}
}

func (l lab) set(name, text string, hosts ...string) Keys {
	l.Helper()
	bindings, err := ParseBindings(hosts, nil, nil)
	l.ok(err)
	keys, err := l.vault().Set(Entry{Name: name, Value: Value{&text}, Bindings: bindings})
	l.ok(err)
	return keys
}

func (l lab) wantValue(name, want string) {
	l.Helper()
	if value, err := l.vault().open(name); err != nil || value.Reveal() != want {
		l.Errorf("%s is %q (%v), want %q", name, value.Reveal(), err, want)
	}
}

func TestRotationSurvivesACrashAtEachStep(t *testing.T) {
	for crashAt, finished := 1, false; !finished; crashAt++ {
		l := newLab(t)
		code := l.set("A", "one").RecoveryCode
		l.set("B", "two")
		steps := 0
		l.keyring.step = func() {
			if steps++; steps == crashAt {
				runtime.Goexit() // only the locks are released, as at a kill
			}
		}
		var rotation sync.WaitGroup
		rotation.Go(func() {
			_, err := l.vault().Rotate(false)
			if finished = true; err != nil || crashAt < 8 {
				t.Errorf("the rotation ended before step %d: %v", crashAt, err)
			}
		})
		rotation.Wait()
		l.keyring.step = func() {}

		l.wantValue("A", "one")
		if l.set("C", "three"); len(l.keyring.keys) != 1 {
			t.Errorf("a crash at step %d leaves %d keys after the next change", crashAt, len(l.keyring.keys))
		}
		clear(l.keyring.keys)
		_, err := l.vault().Recover(Value{&code})
		l.ok(err)
		l.wantValue("B", "two")
	}
}

func TestRotationNeverMovesTheKeyOutOfTheKeyring(t *testing.T) {
	l := newLab(t)
	l.set("A", "one")
	l.keyring.refuses = true
	_, err := l.vault().Rotate(false)
	l.fails(err, "keeps its old key")
	l.wantValue("A", "one")
}

func TestOnlyTheCurrentRecoveryCodeOpensTheVault(t *testing.T) {
	l := newLab(t)
	old := l.set("A", "one").RecoveryCode
	keys, err := l.vault().Rotate(true)
	l.ok(err)
	clear(l.keyring.keys)
	if _, err := l.vault().Set(Entry{Name: "B", Value: Value{&old}}); !errors.Is(err, ErrLocked) {
		t.Errorf("a value was sealed for a lost key: %v", err)
	}
	_, err = l.vault().Recover(Value{&old})
	l.fails(err, "has been replaced")
	short := keys.RecoveryCode[:73]
	_, err = l.vault().Recover(Value{&short})
	l.fails(err, "typing error")
	_, err = l.vault().Recover(Value{&keys.RecoveryCode})
	l.ok(err)
	l.wantValue("A", "one")
}

func TestConcurrentChangesLoseNothing(t *testing.T) {
	l := newLab(t)
	const writers = 8
	codes := make(chan string, writers)
	var all sync.WaitGroup
	for i := range writers {
		all.Go(func() {
			name := fmt.Sprint("S", i)
			if code := l.set(name, name).RecoveryCode; code != "" {
				codes <- code
			}
			_, err := l.vault().Rotate(false)
			l.ok(err)
			l.wantValue(name, name)
		})
	}
	all.Wait()
	for i := range writers {
		l.wantValue(fmt.Sprint("S", i), fmt.Sprint("S", i))
	}
	if len(codes) != 1 || len(l.keyring.keys) != 1 {
		t.Errorf("%d recovery codes and %d keys", len(codes), len(l.keyring.keys))
	}
}

func TestAFileThatIsNotUnderstoodIsNeverWrittenOver(t *testing.T) {
	for text, want := range map[string]string{
		`{"format": 2, "secrets": {}}`: "upgrade playhead", ``: "is damaged", `{}`: "names no format", `{"format": 1, "sec`: "is damaged",
	} {
		l := newLab(t)
		l.set("A", "one")
		l.ok(os.WriteFile(l.vault().path(), []byte(text), 0o600))
		_, err := l.vault().Set(Entry{Name: "B", Value: Value{&want}})
		l.fails(err, want)
		if now, _ := os.ReadFile(l.vault().path()); string(now) != text {
			t.Errorf("%q became %q", text, now)
		}
	}
}

func TestAValueIsNeverPrinted(t *testing.T) {
	value, err := ReadValue(strings.NewReader("\ufeffhunter2\r\n"))
	if err != nil || value.Reveal() != "hunter2" {
		t.Fatalf("%q, %v", value.Reveal(), err)
	}
	asJSON, _ := json.Marshal(Entry{Value: value})
	if text := fmt.Sprintf("%v %#v %s %+v %s", value, Entry{Value: value}, value, struct{ hidden Value }{value}, asJSON); strings.Contains(text, "hunter2") {
		t.Error(text)
	}
}

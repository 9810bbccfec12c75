//go:build linux

package main

import (
	"bufio"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/godbus/dbus/v5"
	"golang.org/x/sys/unix"

	"github.com/playhead/playhead/internal/testkit"
)

// A testKeyring is a real gnome-keyring, on a session bus of the project's own.
type testKeyring struct {
	t      *testing.T
	bus    *dbus.Conn
	socket string
}

const secretService = "org.freedesktop.secrets"

func startKeyring(t *testing.T, p *testkit.Project) *testKeyring {
	t.Helper()
	runtime := filepath.Join(filepath.Dir(p.Home), "run")
	k := &testKeyring{t: t, socket: filepath.Join(runtime, "bus")}
	// This bus starts no service, so nothing shows a dialog on the developer's screen.
	p.WriteFile(runtime+"/bus.conf", `<busconfig><type>session</type><listen>unix:path=`+k.socket+`</listen>
<policy context="default"><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>`)
	p.Setenv("XDG_RUNTIME_DIR", runtime)
	session := exec.Command(testkit.Need(t, "dbus-run-session", "run `make tools`"), "--config-file", runtime+"/bus.conf", "sh", "-c",
		`echo "$DBUS_SESSION_BUS_ADDRESS"; read _; printf password | "$0" --foreground --unlock --components=secrets & read _; kill $!; wait`,
		testkit.Need(t, "gnome-keyring-daemon", "run `make tools`"))
	session.Env = p.Env
	next, out := must(session.StdinPipe())(t), must(session.StdoutPipe())(t)
	if err := session.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { next.Close(); _ = session.Wait() })
	address := strings.TrimSpace(must(bufio.NewReader(out).ReadString('\n'))(t))
	p.Setenv("DBUS_SESSION_BUS_ADDRESS", address)

	k.bus = must(dbus.Connect(address))(t)
	t.Cleanup(func() { k.bus.Close() })
	signals := make(chan *dbus.Signal, 16)
	k.bus.Signal(signals)
	if err := k.bus.AddMatchSignal(dbus.WithMatchMember("NameOwnerChanged"), dbus.WithMatchArg(0, secretService)); err != nil {
		t.Fatal(err)
	}
	must(next.Write([]byte("\n")))(t)
	for signal := range signals {
		if strings.HasSuffix(signal.Name, "NameOwnerChanged") {
			break
		}
	}
	return k
}

func (k *testKeyring) call(path dbus.ObjectPath, method string, args ...any) []any {
	k.t.Helper()
	call := k.bus.Object(secretService, path).Call("org.freedesktop.Secret."+method, 0, args...)
	if call.Err != nil {
		k.t.Fatalf("%s: %v", method, call.Err)
	}
	return call.Body
}

func (k *testKeyring) items() []dbus.ObjectPath {
	return k.call("/org/freedesktop/secrets", "Service.SearchItems", map[string]string{"service": "playhead vault"})[0].([]dbus.ObjectPath)
}

func (k *testKeyring) keys() (keys []string) {
	session := k.call("/org/freedesktop/secrets", "Service.OpenSession", "plain", dbus.MakeVariant(""))[1]
	for _, item := range k.items() {
		keys = append(keys, string(k.call(item, "Item.GetSecret", session)[0].([]any)[2].([]byte)))
	}
	return keys
}

// wantOnlyKeyIn checks the values, and that their key is the one key in the keyring and in no file.
func (k *testKeyring) wantOnlyKeyIn(p *testkit.Project, code string, want map[string]string) string {
	k.t.Helper()
	key, values := openWithAge(k.t, p, code)
	if !maps.Equal(values, want) {
		k.t.Fatalf("the vault has %v, want %v", values, want)
	}
	if keys := k.keys(); !slices.Equal(keys, []string{key}) {
		k.t.Fatalf("the keyring has %v, want only %s", keys, key)
	}
	for _, file := range must(os.ReadDir(vaultFolder(p)))(k.t) {
		if name := file.Name(); name != "lock" && name != "vault.json" || recoveryCodePattern.MatchString(p.ReadFile(filepath.Join(vaultFolder(p), name))) {
			k.t.Fatalf("%s is left in the vault's folder, or has a key", name)
		}
	}
	return key
}

func TestVaultKeepsItsKeyInTheKeyring(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	keyring := startKeyring(t, p)
	said := pipeToVault(t, p, "the value\n", "set", "TOKEN")
	code, want := recoveryCodePattern.FindString(said), map[string]string{"TOKEN": "the value"}
	if strings.Contains(said, "warning") {
		t.Fatal(said)
	}
	first := keyring.wantOnlyKeyIn(p, code, want)
	p.MustRun("vault", "rotate")
	if keyring.wantOnlyKeyIn(p, code, want) == first {
		t.Error("the rotation kept the key")
	}

	keyring.call(keyring.items()[0], "Item.Delete")
	if r := p.Run("vault", "rotate"); r.Code != 2 || !strings.Contains(r.Stderr, "playhead vault recover") {
		t.Errorf("without its key: %v", r)
	}
	pipeToVault(t, p, strings.ToLower(code)+"\n", "recover")
	keyring.wantOnlyKeyIn(p, code, want)

	keyring.call("/org/freedesktop/secrets", "Service.Lock", []dbus.ObjectPath{"/org/freedesktop/secrets/collection/login"})
	if r := p.Run("vault", "rotate"); r.Code != 2 || !strings.Contains(r.Stderr, "unlock the keyring") {
		t.Errorf("with the keyring locked: %v", r)
	}
	p.MustRun("vault", "revoke", "TOKEN") // needs no key
}

func TestVaultFallsBackToAFileUntilThereIsAKeyring(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	p.Setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path="+p.Temp+"/gone")
	said := pipeToVault(t, p, "the value", "set", "TOKEN")
	files := must(filepath.Glob(vaultFolder(p) + "/*.key"))(t)
	if len(files) != 1 || !strings.Contains(said, "warning: the vault's key is in the file "+files[0]) {
		t.Fatalf("key files %v after:\n%s", files, said)
	}
	for path, want := range map[string]os.FileMode{files[0]: 0o600, vaultFolder(p) + "/vault.json": 0o600, vaultFolder(p): 0o700} {
		if mode := must(os.Stat(path))(t).Mode().Perm(); mode != want {
			t.Errorf("%s has mode %v", path, mode)
		}
	}
	if err := os.Remove(files[0]); err != nil {
		t.Fatal(err)
	}
	code := recoveryCodePattern.FindString(said)
	pipeToVault(t, p, code, "recover")

	keyring := startKeyring(t, p)
	p.MustRun("vault", "rotate")
	keyring.wantOnlyKeyIn(p, code, map[string]string{"TOKEN": "the value"})
}

// The steps themselves are cut short one by one in internal/vault.
func TestVaultSurvivesAKilledRotation(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	keyring := startKeyring(t, p)
	code := recoveryCodePattern.FindString(pipeToVault(t, p, "one", "set", "A"))
	pipeToVault(t, p, "two", "set", "B")
	killed := 0
	for step := 1; step <= 5; step++ { // a rotation creates and renames three files
		watch := must(unix.InotifyInit1(unix.IN_CLOEXEC))(t)
		must(unix.InotifyAddWatch(watch, vaultFolder(p), unix.IN_CREATE|unix.IN_MOVED_TO))(t)
		rotation := p.Command("vault", "rotate")
		if err := rotation.Start(); err != nil {
			t.Fatal(err)
		}
		for range step {
			awaitFileEvent(t, watch)
		}
		_ = rotation.Process.Kill()
		if rotation.Wait() != nil {
			killed++
		}
		unix.Close(watch)
		p.MustRun("vault", "rotate")
		keyring.wantOnlyKeyIn(p, code, map[string]string{"A": "one", "B": "two"})
	}
	t.Logf("%d of 5 rotations were killed before their end", killed)
}

func awaitFileEvent(t *testing.T, watch int) {
	t.Helper()
	for {
		ready, err := unix.Poll([]unix.PollFd{{Fd: int32(watch), Events: unix.POLLIN}}, int(hangLimit.Milliseconds()))
		if err == nil && ready == 0 {
			t.Fatal("the rotation wrote no further file")
		} else if err == nil {
			// There is room for one event with the longest name, and not for two.
			must(unix.Read(watch, make([]byte, unix.SizeofInotifyEvent+48)))(t)
			return
		}
	}
}

func TestSandboxHidesTheVaultAndTheKeyring(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	pipeToVault(t, p, "the value", "set", "TOKEN")
	keyFile := must(filepath.Glob(vaultFolder(p) + "/*.key"))(t)[0]
	keyring := startKeyring(t, p)
	keyring.items() // by now it has made its file
	paths := []string{
		keyFile, vaultFolder(p) + "/vault.json", p.Home + "/.config/playhead/audit.jsonl",
		keyring.socket, p.Home + "/.local/share/keyrings/login.keyring",
	}
	look := append([]string{"--", "sh", "-c", `for f; do if [ -s "$f" ] || [ -S "$f" ]; then echo "$f"; fi; done; printenv DBUS_SESSION_BUS_ADDRESS; true`, "sh"}, paths...)
	if seen := p.MustRun(append([]string{"record"}, look...)...).Stdout; strings.Count(seen, "\n") != len(paths)+1 {
		t.Fatalf("without a sandbox, a run sees only:\n%s", seen)
	}
	if seen := p.MustRun(append([]string{"record", "--sandbox"}, look...)...).Stdout; seen != "" {
		t.Errorf("the sandbox shows:\n%s", seen)
	}
}

func TestVaultPromptShowsNothingAndTakesAWholePaste(t *testing.T) {
	s := newUserShell(t, "")
	long := strings.Repeat("x", 5000) // more than a terminal's own line holds
	s.enter("playhead vault set PEM")
	s.expect(`Value of PEM \(hidden\): `)
	s.press("oops\x15\x1b[200~hunter2\r" + long + "\x1b[201~!\x7f\r")
	shown := s.prompt(0)
	if strings.Contains(shown, "hunter2") {
		t.Errorf("the terminal showed the value:\n%s", shown)
	}
	s.enter("playhead vault set OTHER")
	s.expect(`Value of OTHER \(hidden\): `)
	s.press("half\x03")
	s.prompt(2)
	if _, values := openWithAge(t, s.Project, recoveryCodePattern.FindString(shown)); !maps.Equal(values, map[string]string{"PEM": "hunter2\n" + long}) {
		t.Errorf("the vault has %.40q", values)
	}
}

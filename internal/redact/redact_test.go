package redact

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/smallfile"
	"github.com/playhead/playhead/internal/trace"
)

// Keys are put together here, so that no scanner takes this file for a leak.
const (
	address = "ann.lee+work@corp.example"
	key     = "sk-" + "ant-api03-Zq81mKd0-Xw7_vT3nB5cR9yL2pHs6JfA4gU"
	masked  = "redacted-1@example.invalid"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// withRules takes patterns, each of which may be followed by " at PATH".
func withRules(patterns ...string) *Redactor {
	var rules []config.Redaction
	for _, text := range patterns {
		pattern, path, _ := strings.Cut(text, " at ")
		rules = append(rules, config.Redaction{Pattern: pattern, Path: path})
	}
	return must(New(rules))
}

func quoted(text string) string { return string(must(json.Marshal(text))) }

func inBase64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	must(io.WriteString(w, text))
	w.Close()
	return packed.String()
}

func wantEqual(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestAValueIsReplacedWhereItStandsInAnyEncoding(t *testing.T) {
	t.Parallel()
	for name, encode := range map[string]func(string) string{
		"plain":                  func(v string) string { return "write to <" + v + ">." },
		"after a line break":     func(v string) string { return quoted("to:\n" + v) },
		"JSON in JSON in JSON":   func(v string) string { return `[` + quoted(`{"a":`+quoted(`{"b":"\t`+v+`"}`)+`}`) + `]` },
		"a key":                  func(v string) string { return `{"` + v + `": 1}` },
		"JSON that is cut off":   func(v string) string { return `{"a": [1, "` + v },
		"nearly JSON":            func(v string) string { return `[1] ` + v },
		"after a colour":         func(v string) string { return "\x1b[31m" + v + "\x1b[0m" },
		"a terminal's link":      func(v string) string { return "\x1b]8;;mailto:" + v + "\x1b\\here" },
		"after %20":              func(v string) string { return "/send?q=to%20" + v },
		"base64":                 func(v string) string { return "Basic " + inBase64(v+":hunter2!") },
		"base64 of JSON":         func(v string) string { return "e30." + inBase64(`{"email":"`+v+`","n":123}`) + ".x" },
		"base64 twice":           func(v string) string { return inBase64("is " + inBase64("to "+v+" now")) },
		"base64 in a URL's path": func(v string) string { return "/u/" + inBase64(v+" at work") },
		"base64 of gzip":         func(v string) string { return inBase64(gzipped(v)) },
		"hexadecimal":            func(v string) string { return "0 " + hex.EncodeToString([]byte(v)) },
		"gzip in gzip":           func(v string) string { return gzipped(gzipped(v)) },
		"UTF-16":                 func(v string) string { return string(smallfile.EncodedLike([]byte("\xff\xfe"), []byte("é "+v))) },
		"a binary file":          func(v string) string { return "\x00\xff\x01" + v + "\x00" },
	} {
		t.Run(name, func(t *testing.T) {
			_, got := withRules("email").File("f", []byte(encode(address)))
			wantEqual(t, string(got), encode(masked))
		})
	}
}

func TestEscapesInsideAValueGoWithIt(t *testing.T) {
	t.Parallel()
	for _, spelling := range []string{
		url.QueryEscape(address), url.QueryEscape(url.QueryEscape(address)), strings.Replace(address, "@", `\u0040`, 1),
		strings.Replace(address, "@", `\\\\u0040`, 1), strings.Replace(address, "@", "&#64;", 1), strings.Replace(address, "+", `\x2b`, 1),
	} {
		wantEqual(t, withRules("email").Text(address+" is "+spelling+"!"), masked+" is "+masked+"!")
	}
	wantEqual(t, withRules("email").Text("ann\x1b[1m@corp\x1b[m\x1b[K.example"), masked+"\x1b[1m\x1b[m\x1b[K")
	wantEqual(t, withRules(`/C:\\Users\\\w+/`).Text(`in C:\Users\nancy\x`), `in REDACTED_1_VALUE\x`)
}

func TestWrappedBase64AndArchivesAreLookedInto(t *testing.T) {
	t.Parallel()
	text := strings.Repeat("word ", 10) + address + " and so on"
	wrapped := inBase64(text)[:76] + "\r\n" + inBase64(text)[76:]
	wantEqual(t, withRules("email").Text(wrapped), inBase64(strings.Replace(text, address, masked, 1)))

	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	must(io.WriteString(must(w.Create(address+"/a.txt")), text))
	w.Close()
	_, got := withRules("email").File("a.zip", packed.Bytes())
	member := must(zip.NewReader(bytes.NewReader(got), int64(len(got)))).File[0]
	wantEqual(t, member.Name+" "+string(must(io.ReadAll(must(member.Open())))), masked+"/a.txt "+strings.Replace(text, address, masked, 1))
}

func TestPlaceholdersAreNumberedByValueAndKeepItsShape(t *testing.T) {
	t.Parallel()
	const a, b = "123e4567-e89b-42d3-a456-426614174000", "9f8e7d6c-5b4a-4321-8765-0fedcba98765"
	r := withRules("email", "uuid", "secrets", `/ACME-\d+/`, `/\b4\d{15}\b/`)
	once := r.Text(fmt.Sprintln(a, b, "id_"+a, "b@b.example", address, key, "ACME-7", "4111111111111111"))
	wantEqual(t, once, "00000000-0000-4000-8000-000000000001 00000000-0000-4000-8000-000000000002 id_00000000-0000-4000-8000-000000000001 "+
		"redacted-1@example.invalid redacted-2@example.invalid REDACTED_1_SECRET REDACTED_1_VALUE 9999990000001\n")
	wantEqual(t, r.Text(`{"card": 4111111111111111}`), `{"card": 9999990000001}`)
	wantEqual(t, r.Text(once), once)
	wantEqual(t, r.Report().Lines()[0], `masked 2 values by email, 2 values by uuid, 1 value by secrets, 1 value by /ACME-\d+/, 1 value by /\b4\d{15}\b/`)
}

func TestSecretsAreKnownByTheirShapes(t *testing.T) {
	t.Parallel()
	random := func(n int) string { return strings.Repeat("aB3xZ9qL7mK2", 20)[:n] }
	pem := "-----BEGIN RSA PRIVATE " + "KEY-----\n" + random(64) + "\n" + random(64) + "\nab==\n-----END RSA PRIVATE KEY-----"
	for _, secret := range []string{
		key, "sk-proj-" + random(80), "sk-" + random(48), "sk-or-v1-" + random(64), "AIza" + random(35), "AKIA" + "IOSFODNN7EXAMPLE", "ghp_" + random(36),
		"github_pat_" + random(82), "glpat-" + random(20), "xoxb-" + "1234-5678-" + random(24), "sk_live_" + random(24), "npm_" + random(36),
		"hf_" + random(34), "eyJhbGciOiJIUzI1NiJ9" + ".eyJzdWIiOiIxMjM0In0." + random(43), pem, strings.ReplaceAll(pem, "\n", `\n`), strings.ReplaceAll(pem, "\n", "\n    12→"),
	} {
		wantEqual(t, withRules("secrets").Text("KEY='"+secret+"', and on"), "KEY='REDACTED_1_SECRET', and on")
	}
	for _, around := range []string{
		"postgres://app:%s@db/app", "aws_secret_access_key = %s", `{"SecretAccessKey": "%s"}`, "curl -H 'Authorization: Bearer %s'", "AccountKey=%s;",
	} {
		wantEqual(t, withRules("secrets").Text(fmt.Sprintf(around, random(40))+" "), fmt.Sprintf(around, "REDACTED_1_SECRET")+" ")
	}
	const harmless = "task-force-of-the-year-2026-edition sk-learn-is-a-library-for-python logo@2x.png lodash@4.17.21 http://localhost:3000/@vite " +
		"printf 'x\\n@app.route' \x1b[32m@app.route postgres://app:${PASSWORD}@db Authorization: Bearer YOUR_TOKEN_GOES_HERE -----BEGIN PRIVATE KEY----- is how it starts"
	r := withRules("secrets", "email")
	wantEqual(t, r.Text(harmless), harmless)
	wantEqual(t, fmt.Sprint(r.Report().Remaining), "[]")
}

func TestARuleCanNameThePartToMaskOrAKey(t *testing.T) {
	t.Parallel()
	r := withRules(`/pin=(?P<secret>\w+)/`, `/"ssn": ?"[^"]+"/`, `/note: .*/`)
	wantEqual(t, r.Text("pin=correcthorsebattery"), "pin=REDACTED_1_VALUE")
	wantEqual(t, r.Text("it is correcthorsebattery"), "it is REDACTED_1_VALUE")
	wantEqual(t, r.Text(`{"ssn": "078-05-1120", "a": "note: x", "b": 1}`), `{"ssn": "REDACTED_2_VALUE", "a": "REDACTED_3_VALUE", "b": 1}`)
}

func TestTheReportWarns(t *testing.T) {
	t.Parallel()
	r := withRules("email", `/Project Falcon/`, `/Osprey\w*/`, `/ACME-\d+/`)
	r.File("a.env", []byte("A="+inBase64("key "+key)+"\nDB_PASSWORD=x8Kq2Lm9Zp4Vt7Rw Osprey ACME-1"))
	r.File("a.png", []byte("\x89PNG\r\n"))
	lines := strings.Join(r.Report().Lines(), "\n")
	for _, want := range []string{
		`remains in the file "a.env": Anthropic key, sk-a…`, "named as a secret, x8Kq…", "--pattern secrets", "this has 1", "/Project Falcon/ spells out", `/Osprey\w*/ spells out`,
	} {
		if !strings.Contains(lines, want) {
			t.Errorf("want %q in\n%s", want, lines)
		}
	}
	if strings.Contains(lines, key[:12]) || strings.Contains(lines, `+/ spells out`) {
		t.Errorf("too much in\n%s", lines)
	}

	none := withRules()
	wantEqual(t, none.Text(key), key)
	wantEqual(t, fmt.Sprintf("%.12s %d", none.Report().Lines()[0], len(none.Report().Remaining)), "not redacted 1")
}

// fill puts text in each string that v holds.
func fill(v reflect.Value, text string) {
	switch v.Kind() {
	case reflect.String:
		if v.Type() == reflect.TypeFor[string]() { // the others are playhead's own words
			v.SetString(text)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Type().Field(i).IsExported() {
				fill(v.Field(i), text)
			}
		}
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), text)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0), text)
	case reflect.Map:
		v.Set(reflect.ValueOf(map[string]string{"name": text}))
	default:
	}
}

// A field that is added to a run fails this until it is masked, or listed here.
func TestAllOfARunsTextIsMasked(t *testing.T) {
	t.Parallel()
	var run trace.Run
	fill(reflect.ValueOf(&run).Elem(), address)
	run.ID, run.Parent, run.StartCommit, run.EndCommit, run.Agent.Name = "", "", "", "", ""
	run.Wiring.Keys, run.Wiring.Proxied, run.Wiring.Signed, run.Wiring.Settled, run.Wiring.Hooks = nil, nil, nil, nil, nil
	run.Wiring.StandIns[0].Name = ""
	run.Wiring.Declared[0] = trace.Declared{Pattern: address}
	run.Files.Packed.Replaced = map[string]string{address: ""}
	before := string(must(json.Marshal(run)))
	if got := string(must(json.Marshal(withRules("email").Run(run)))); strings.Contains(got, address) {
		t.Errorf("got %s", got)
	}
	wantEqual(t, string(must(json.Marshal(run))), before)
}

func TestAGitleaksFileAddsToSecrets(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "gitleaks.toml")
	load := func(text string) (*Redactor, error) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return New([]config.Redaction{{Pattern: "secrets", Gitleaks: path}})
	}
	r := must(load("\ufeff" + `title = "ours"
[[rules]]
id = "acme"
regex = '''(?i)acme[_ ]token\s*=\s*([a-z0-9]{12,})'''
entropy = 2
keywords = ["ACME"]
[[rules.allowlists]]
stopwords = ["example"]
[[rules]]
id = "unused"
regex = '''never-(\d+)-(\d+)'''
secretGroup = 2
[[rules]]
id = "by-path"
path = '''\.p12$'''
`))
	wantEqual(t, r.Text("Acme_token = q8w7e6r5t4y3, acme token = aaaaaaaaaaaa "+key), "Acme_token = REDACTED_1_SECRET, acme token = aaaaaaaaaaaa REDACTED_2_SECRET")
	carried := r.Run(trace.Run{}).Redactions
	wantEqual(t, fmt.Sprintln(len(carried), carried[1].Gitleaks, Check(carried)), "2 acme <nil>\n")

	for text, want := range map[string]string{
		"":                                     "missing, empty or unreadable",
		"a = 1\n[[rules":                       "gitleaks.toml:2: this is no gitleaks rules file",
		"[extend]\nuseDefault = true":          "[extend] is not followed",
		"[[rules]]\nid='x'\nregex='('":         `rule "x": error parsing regexp`,
		"[[rules]]\nregex='ab'\nsecretGroup=1": "no group 1",
	} {
		if _, err := load(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("for %q got %v, want %q", text, err, want)
		}
	}
}

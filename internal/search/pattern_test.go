package search

import (
	"database/sql"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"
)

// An engine is FTS5 as the store sets it up, holding one text at a time.
type engine struct {
	t  *testing.T
	db *sql.DB
}

func newEngine(t *testing.T) engine {
	db, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		t.Fatal(err)
	}
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { db.Close() })
	if _, err := db.Exec(`CREATE VIRTUAL TABLE words USING fts5 (text, tokenize = 'ascii')`); err != nil {
		t.Fatal(err)
	}
	return engine{t, db}
}

// search returns the snippet with its matches in brackets, or "" for no hit.
func (e engine) search(typed, text string) string {
	e.t.Helper()
	p := parse(typed)
	if p.query() == "" {
		return ""
	}
	var proposed bool
	_, err := e.db.Exec(`REPLACE INTO words (rowid, text) VALUES (1, ?)`, indexable(text))
	if err == nil {
		err = e.db.QueryRow(`SELECT count(*) FROM words WHERE words MATCH ?`, p.query()).Scan(&proposed)
	}
	if err != nil {
		e.t.Fatalf("%q, asked as %q: %v", typed, p.query(), err)
	}
	spans := p.find(text)
	if spans == nil {
		return ""
	}
	if !proposed {
		e.t.Fatalf("%q is in %q, and the index does not propose it for %q", typed, text, p.query())
	}
	var hit Hit
	hit.Snippet, hit.Marks = snippet(text, spans)
	if !utf8.ValidString(hit.Snippet) || len(hit.Marks) == 0 {
		e.t.Fatalf("%q in %q gave %+v", typed, text, hit)
	}
	var out strings.Builder
	for piece, marked := range hit.Pieces() {
		if marked {
			piece = "[" + piece + "]"
		}
		out.WriteString(piece)
	}
	return out.String()
}

func TestWhatIsTypedIsText(t *testing.T) {
	e := newEngine(t)
	hash := strings.Repeat("0123456789abcdef", 4)
	for _, c := range []struct{ typed, text, want string }{
		{"test flaky", "The Flaky\n\n tests fail", "The [Flaky tests] fail"},
		{"test flaky", "The tests fail", ""},
		{"laky", "flaky", ""},
		{"flak*", "flaky", "[flaky]"},
		{"a", "an apple a day", "an apple [a] day"},
		{`"go test"`, "run go\ttest, then go", "run [go test], then go"},
		{`“go test”`, "go testing", ""},
		{`"test go"`, "go test", ""},
		{`"go test`, "test go", "[test go]"},
		{"foo_bar", "call foo_bar()", "call [foo_bar]()"},
		{"foo_bar", "foo bar", ""},
		{"bar", "foo_bar", "foo_[bar]"},
		{"a.go", "see store/a.go:12", "see store/[a.go]:12"},
		{"a.go", "have a go", ""},
		{"c++", "C and C++", "C and [C++]"},
		{"--force", "force it with --force", "force it with [--force]"},
		{"don't", "I don’t", "I [don’t]"},
		{"err != nil", "if err == nil", ""},
		{"err != nil", "if err != nil", "if [err != nil]"},
		{"cafe", "CAFÉ cafe\u0301", "[CAFÉ cafe\u0301]"},
		{"οδος", "ΟΔΟΣ", "[ΟΔΟΣ]"},
		{"失败", "这个测试失败了", "这个测试[失败]了"},
		{"败失", "这个测试失败了", ""},
		{"サーバー", "Webサーバーを起動", "Web[サーバー]を起動"},
		{"테스트", "테스트가 실패", "[테스트]가 실패"},
		{"a OR b", "a", ""},
		{"NOT near(a) text:b", "not NEAR(a) text:b", "[not NEAR(a) text:b]"},
		{hash, "sum " + hash, "sum [" + hash + "]"},
		{hash, "sum " + hash[:63] + "0", ""},
		{"=>", "a => b", ""},
		{"two one", "one " + strings.Repeat("filler ", 60) + "one two", "…" + strings.Repeat("filler ", 6) + "[one two]"},
	} {
		if got := e.search(c.typed, c.text); got != c.want {
			t.Errorf("%q in %q: got %q, want %q", c.typed, c.text, got, c.want)
		}
	}
}

func TestAnyQueryIsSafeAndEveryWordIsFound(t *testing.T) {
	e, random := newEngine(t), rand.New(rand.NewPCG(1, 2))
	pieces := append(strings.Fields(`a b AND OR NOT NEAR( ) " " * ^ : - + { } ' \ _ . É ß İ ǅ ² 测 试 が 한 ก ー `+"\u0301 \u3099 \x00 \xff \x1b \u202e"),
		" ", " ", " ", "\n", "\u00a0", strings.Repeat("é", 17), strings.Repeat("ж", 17), strings.Repeat("x", 31))
	text := func(most int) string {
		var out strings.Builder
		for range random.IntN(most) {
			out.WriteString(pieces[random.IntN(len(pieces))])
		}
		return out.String()
	}
	for range 1500 {
		haystack := text(60)
		e.search(text(8), haystack)
		for typed := range strings.FieldsSeq(haystack) {
			if random.IntN(3) == 0 && HasWords(typed) && !strings.Contains(typed, `"`) && e.search(typed, haystack) == "" {
				t.Fatalf("%q is not found in %q", typed, haystack)
			}
		}
	}
}

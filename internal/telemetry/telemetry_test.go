package telemetry

import (
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/telemetry/span"
)

func TestARemoteLosesItsCredentials(t *testing.T) {
	const shop = "https://git.example.com/acme/shop"
	for remote, want := range map[string]string{
		"https://me:secret@git.example.com/acme/shop.git":  shop,
		"https://secret@Git.Example.com/acme/shop/":        shop,
		"https://me:se@cret@git.example.com/acme/shop":     shop,
		"https://git.example.com/acme/shop?token=secret":   shop,
		"git@git.example.com:acme/shop.git":                shop,
		"ssh://git@git.example.com:2222/acme/shop.git":     shop,
		"http://git.example.com:8080/shop":                 "http://git.example.com:8080/shop",
		"https://me:12/secret@git.example.com/acme/shop":   "",
		"https://secret#x@git.example.com/acme/shop":       "",
		"me:secret@git.example.com:acme/shop":              "",
		"ext::ssh -i secret git.example.com %S /acme/shop": "",
		"file:///home/me/shop":                             "",
		"../shop":                                          "",
	} {
		if got := publicRemote(remote); got != want {
			t.Errorf("%s became %q, want %q", remote, got, want)
		}
	}
}

func TestALongTextComesWholeInPieces(t *testing.T) {
	for _, unit := range []string{"a line\n", "word ", "x", "語"} {
		text, joined := strings.TrimSpace(strings.Repeat(unit, 100_000/len(unit))), ""
		w := writer{content: []config.Content{config.Logs}, counts: map[span.Text]int{}, emit: func(piece span.Text) error {
			if joined += piece.Body; len(piece.Body) > pieceBytes || !utf8.ValidString(piece.Body) || !strings.HasPrefix(piece.Body, strings.TrimSpace(unit)) {
				t.Errorf("piece %d of %q is badly cut", piece.N, unit)
			}
			return nil
		}}
		if w.write(config.Logs, span.Text{}, "stdout", text); joined != text {
			t.Errorf("of %d bytes of %q, %d came", len(text), unit, len(joined))
		}
	}
}

func TestARejectedItemDoesNotKeepLaterBatchesBack(t *testing.T) {
	rejected, sent := &span.PartialError{Reason: "no", Repeatable: true}, 0
	b := batch[int]{send: func(items []int) error {
		if sent += len(items); items[0] == 0 {
			return rejected
		}
		return nil
	}}
	var err error
	for i := 0; i < 5 && err == nil; i++ {
		err = b.add(i, batchBytes/2)
	}
	if err = b.finish(err); sent != 5 || !errors.Is(err, rejected) {
		t.Errorf("sent %d: %v", sent, err)
	}
}

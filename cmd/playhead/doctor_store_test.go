//go:build linux

package main

import (
	"bytes"
	"crypto/sha256"
	"database/sql"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/playhead/playhead/store"
)

func TestDoctorFindsDamageAndItsCureWorks(t *testing.T) {
	p := withGarden(t)
	garden := shownRun(t, p, "garden").ID
	p.WriteFile("tree.txt", "elm\n")
	p.MustRun("record", "--name", "idle", "--", "true")
	if got := p.MustRun("doctor", "--store").Stdout; !strings.Contains(got, "2 runs whole, 0 damaged") {
		t.Fatalf("of a sound store: %s", got)
	}

	file := filepath.Join(p.Dir, ".playhead", "playhead.db")
	db := must(sql.Open("sqlite", file))(t)
	for _, content := range []string{"oak\n", p.MustRun("show", "garden", "--call", "2", "--response").Stdout} {
		sum := sha256.Sum256([]byte(content))
		must(db.Exec(`UPDATE chunks SET form = 0, data = x'00' WHERE sum = ?`, sum[:]))(t)
	}
	var page, pageSize int
	if err := db.QueryRow(`SELECT rootpage, page_size FROM sqlite_schema, pragma_page_size WHERE name = 'runs_by_parent'`).Scan(&page, &pageSize); err != nil {
		t.Fatal(err)
	}
	db.Close()
	got := p.Run("doctor", "--store", "--json")
	found := decodeInto[store.Soundness](t, got.Stdout)
	if got.Code != 1 || len(found.Whole) != 1 || len(found.Damaged) != 1 || !slices.Equal(found.Damaged[0].Calls, []int{2}) || !slices.Equal(found.Damaged[0].Parts, []string{"files"}) {
		t.Fatalf("of two damaged chunks: %s", got)
	}
	if got := p.Run("doctor", "--store"); !strings.Contains(got.Stdout, "playhead rm "+garden) {
		t.Errorf("no cure: %s", got)
	}
	p.MustRun("rm", garden)
	p.MustRun("record", "--", "sh", "gardener.sh")
	p.MustRun("doctor", "--store")

	torn := must(os.ReadFile(file))(t)
	copy(torn[(page-1)*pageSize:], bytes.Repeat([]byte{0xFF}, 64))
	p.WriteFile(file, string(torn))
	if got := p.Run("doctor", "--store"); got.Code != 1 || !strings.Contains(got.Stdout, "The database file is damaged") || !strings.Contains(got.Stdout, "2 runs whole") {
		t.Fatalf("of a torn page: %s", got)
	}
	p.MustRun("pack", "idle", "--files", "all", "-o", "idle.zip")
	if err := os.Rename(filepath.Dir(file), filepath.Join(p.Temp, "aside")); err != nil {
		t.Fatal(err)
	}
	p.MustRun("unpack", "idle.zip")
	p.MustRun("doctor", "--store")
}

func TestLostFilesDoNotPassForFilesThatWereNeverKept(t *testing.T) {
	p := withGarden(t)
	db := must(sql.Open("sqlite", filepath.Join(p.Dir, ".playhead", "playhead.db")))(t)
	must(db.Exec(`DELETE FROM chunks WHERE id IN (SELECT tree FROM snapshots)`))(t)
	db.Close()
	for _, args := range [][]string{{"restore", "garden"}, {"pack", "garden", "-o", "garden.zip"}, {"replay", "garden"}} {
		if got := p.Run(args...); got.Code == 0 || !strings.Contains(got.Stderr, "playhead doctor --store") {
			t.Errorf("%s: %s", args[0], got)
		}
	}
}

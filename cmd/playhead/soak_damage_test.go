//go:build linux && full

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/testkit"
	"github.com/playhead/playhead/store"
)

// A harm changes the database file.
type harm struct {
	name string
	do   func(file []byte) []byte
}

func (s *soak) harms(sound []byte) []harm {
	const page = 4096
	fill := func(with func(place []byte)) func([]byte) []byte {
		return func(file []byte) []byte {
			with(file[s.random.IntN(len(file)/page)*page:][:page])
			return file
		}
	}
	harms := []harm{
		{"a page of zeros", fill(func(place []byte) { clear(place) })},
		{"a page of noise", fill(func(place []byte) {
			for i := range place {
				place[i] = byte(s.random.Uint32())
			}
		})},
		{"the end cut off", func(file []byte) []byte { return file[:page+s.random.IntN(len(file)-page)] }},
	}
	// Chance alone would seldom hit the small values.
	db := openDatabase(s.t, s.Project)
	defer db.Close()
	for _, aim := range [][2]string{
		{"a manifest", `SELECT manifest FROM calls`},
		{"a chunk", `SELECT data FROM chunks WHERE form != 3`},
		{"a group of chunks", `SELECT data FROM chunks WHERE form = 3 AND length(data) > 60`},
		{"output", `SELECT events FROM output`},
	} {
		var places [][2]int
		rows := must(db.Query(aim[1]))(s.t)
		for rows.Next() {
			var value []byte
			if rows.Scan(&value) == nil && len(value) > 0 && bytes.Count(sound, value) == 1 {
				places = append(places, [2]int{bytes.Index(sound, value), len(value)})
			}
		}
		if rows.Err() != nil || len(places) == 0 {
			s.t.Fatalf("nowhere to harm %s: %v", aim[0], rows.Err())
		}
		harms = append(harms, harm{"a bit flipped in " + aim[0], func(file []byte) []byte {
			place := places[s.random.IntN(len(places))]
			file[place[0]+s.random.IntN(place[1])] ^= 1 << s.random.IntN(8)
			return file
		}})
	}
	return harms
}

func TestSoakDamage(t *testing.T) {
	if !testkit.Isolate(t) {
		return
	}
	s := newSoak(t)
	ids := map[string]string{}
	for i, calls := range []int{70, 70, 5, 5} {
		name := fmt.Sprint("run", i)
		s.record(talk{name: name, topic: fmt.Sprint("topic", i%3), calls: calls})
		ids[name] = listedRuns(t, s.Project)[0].ID
	}
	s.MustRun("gc")
	file := filepath.Join(s.storeDir(), "playhead.db")
	sound := []byte(s.ReadFile(file))
	put := func(content []byte) {
		for _, beside := range []string{"-wal", "-shm"} {
			_ = os.Remove(file + beside)
		}
		s.WriteFile(file, string(content))
	}
	for _, h := range s.harms(sound) {
		for range scaled(8) {
			put(h.do(slices.Clone(sound)))
			s.count(1, "damaged databases")
			s.count(1, h.name+": "+s.examine(h.name, ids))
		}
	}
	put(sound)
	s.wantNothingLostOrLeft()
}

// examine holds the doctor to the truth, and all other commands to ending without a crash.
func (s *soak) examine(harm string, ids map[string]string) (outcome string) {
	doctor := s.run(s.Command("doctor", "--store", "--json"))
	var found store.Soundness
	outcome = []string{"nothing was lost", "the doctor found it"}[min(1, max(doctor.Code, 0))]
	if json.Unmarshal([]byte(doctor.Stdout), &found) != nil {
		if outcome = "the store did not open, and said so"; !strings.Contains(doctor.Stderr, "damaged") {
			s.t.Errorf("after %s, the doctor does not name the cause: %v", harm, doctor)
		}
	}
	var whole []talk
	for _, k := range s.ledger {
		k.name = ids[k.name]
		switch err := k.readBack(s.storeDir()); {
		case errors.Is(err, errWrong):
			s.t.Errorf("after %s: %.500v", harm, err)
		case err != nil && (doctor.Code == 0 || slices.Contains(found.Whole, k.name)):
			s.t.Errorf("after %s, the doctor calls a run whole, but: %.500v", harm, err)
		case slices.Contains(found.Whole, k.name):
			whole = append(whole, k)
		}
	}
	scrap := s.t.TempDir()
	for _, k := range whole { // the doctor's advice works
		s.wantSuccess(s.Command("pack", k.name, "--files", "all", "-o", filepath.Join(scrap, k.name+".zip")))
	}
	some := s.ledger[s.random.IntN(len(s.ledger))].name
	for _, args := range [][]string{{"runs"}, {"show", some}, {"restore", some, "--to", scrap + "/files"}, {"search", "compressing"}, {"record", "--", "true"}, {"gc"}} {
		if ended := s.run(s.Command(args...)); ended.Code != 0 && !strings.Contains(ended.Stderr, "doctor --store") {
			s.t.Errorf("after %s, %s names no next step: %.500v", harm, args[0], ended)
		}
	}
	for _, k := range whole {
		if err := k.readBack(s.storeDir()); err != nil {
			s.t.Errorf("after %s, further commands harmed a run that was whole: %.500v", harm, err)
		}
	}
	return outcome
}

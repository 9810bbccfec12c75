package schedule

import (
	"errors"
	"testing"
	"time"
)

func TestTimesAreReadAsPeopleWriteThem(t *testing.T) {
	now := time.Date(2030, 1, 31, 18, 30, 20, 0, time.FixedZone("", 3600))
	for text, want := range map[string]string{
		"Now":                  "01-31 18:30:20",
		" 90s ":                "01-31 18:31:50",
		"1d":                   "02-01 18:30:20",
		"18:31":                "01-31 18:31:00",
		"18:30":                "02-01 18:30:00",
		"9:00":                 "02-01 09:00:00",
		"2030-02-03 07:00":     "02-03 07:00:00",
		"2030-02-03T07:00:00Z": "02-03 08:00:00",
	} {
		if due, err := parseTime(text, now); err != nil || due.In(now.Location()).Format("01-02 15:04:05") != want {
			t.Errorf("%q is %v, %v; want %s", text, due, err, want)
		}
	}
	for _, text := range []string{"", "soon", "-5m", "25:00", "2030-01-31 18:00", "2030-02-30 10:00"} {
		if due, err := parseTime(text, now); !errors.Is(err, ErrInvalid) {
			t.Errorf("%q is %v, %v", text, due, err)
		}
	}
}

func TestMissedRepeatsAreNotMadeUpFor(t *testing.T) {
	s := Schedule{Due: time.Unix(0, 0), Every: time.Hour}
	for late, want := range map[time.Duration]time.Duration{0: time.Hour, time.Hour: 2 * time.Hour, 500 * time.Minute: 9 * time.Hour} {
		if got := s.next(s.Due.Add(late)).Sub(s.Due); got != want {
			t.Errorf("%v late, the next time is after %v, want %v", late, got, want)
		}
	}
}

package schedule

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/playhead/playhead/internal/view"
)

const (
	defaultGrace   = 2 * time.Minute
	shortestRepeat = time.Minute
)

// A Wish says where a note goes and when, as a person wrote it.
type Wish struct {
	Terminal string // its id, or the start of that
	At       string
	Every    string // empty for once
	Grace    string // how late it may be sent without a question; empty for two minutes
}

// times returns a schedule that has only its times.
func (w Wish) times(now time.Time) (s Schedule, err error) {
	if s.Due, err = parseTime(w.At, now); err != nil {
		return s, err
	}
	if s.Every, err = parseSpan(w.Every); err != nil {
		return s, err
	}
	if s.Every != 0 && s.Every < shortestRepeat {
		return s, fmt.Errorf("%w: it can repeat at most once a minute", ErrInvalid)
	}
	s.Grace, err = parseSpan(w.Grace)
	s.Grace = cmp.Or(s.Grace, defaultGrace)
	return s, err
}

// When puts a schedule's times into words.
func (s Schedule) When() string {
	when := s.Due.Format("on 2 Jan at 15:04")
	if s.Every > 0 {
		when += ", then every " + strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(s.Every.String())
	}
	return when
}

// parseTime reads "now", a delay such as "20m", the next "18:30", or a date
// with a time. Without an offset, it is in the zone of now.
func parseTime(text string, now time.Time) (time.Time, error) {
	text = strings.TrimSpace(text)
	if strings.EqualFold(text, "now") {
		return now, nil
	}
	if delay, err := view.ParseAge(text); err == nil {
		return now.Add(delay), nil
	}
	if clock, err := time.Parse("15:04", text); err == nil {
		day := now.Day()
		if clock.Hour()*60+clock.Minute() <= now.Hour()*60+now.Minute() {
			day++
		}
		return time.Date(now.Year(), now.Month(), day, clock.Hour(), clock.Minute(), 0, 0, now.Location()), nil
	}
	for _, layout := range []string{"2006-01-02 15:04", "2006-01-02T15:04", time.RFC3339} {
		if moment, err := time.ParseInLocation(layout, text, now.Location()); err == nil && moment.Before(now) {
			return time.Time{}, fmt.Errorf("%w: %s has passed", ErrInvalid, text)
		} else if err == nil {
			return moment, nil
		}
	}
	return time.Time{}, fmt.Errorf("%w: %q is no time; write now, 20m, 18:30 or %s 09:00", ErrInvalid, text, now.AddDate(0, 0, 1).Format(time.DateOnly))
}

// parseSpan reads a length of time, or "" for none.
func parseSpan(text string) (time.Duration, error) {
	if text = strings.TrimSpace(text); text == "" {
		return 0, nil
	}
	span, err := view.ParseAge(text)
	if err != nil || span == 0 {
		return 0, fmt.Errorf("%w: %q is no length of time; write 30m, 2h or 1d", ErrInvalid, text)
	}
	return span, nil
}

// next returns a repeating schedule's first time after now. Those that were missed are not made up for.
func (s Schedule) next(now time.Time) time.Time {
	return now.Add(s.Every - now.Sub(s.Due)%s.Every)
}

package price

import (
	"time"

	"github.com/tidwall/gjson"
)

// A schedule is a model's rates over time. The last period that is active wins.
type schedule []period

// A period's bounds are text in UTC, which sorts as the times do. An empty
// bound is no bound.
type period struct {
	firstDay    string // 2026-03-13
	from, until string // 00:30:00Z, on every day
	rates       rates
}

// readSchedule reads a model's "prices": rates, or a list of dated ones.
func readSchedule(prices gjson.Result) schedule {
	if prices.IsObject() {
		return schedule{{rates: readRates(prices)}}
	}
	var s schedule
	for entry := range prices.Values() {
		s = append(s, period{
			firstDay: entry.Get("constraint.start_date").Str,
			from:     entry.Get("constraint.start_time").Str,
			until:    entry.Get("constraint.end_time").Str,
			rates:    readRates(entry.Get("prices")),
		})
	}
	return s
}

func (s schedule) at(t time.Time) rates {
	var r rates
	for i, p := range s {
		if i == 0 || p.active(t.UTC()) {
			r = p.rates
		}
	}
	return r
}

func (p period) active(t time.Time) bool {
	if t.Format(time.DateOnly) < p.firstDay {
		return false
	}
	clock := t.Format(time.TimeOnly) + "Z"
	if p.from < p.until {
		return p.from <= clock && clock < p.until
	}
	return p.from <= clock || clock < p.until // across midnight, or all day
}

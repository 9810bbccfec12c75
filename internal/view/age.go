package view

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// ParseAge adds days and weeks to Go's durations.
func ParseAge(text string) (time.Duration, error) {
	age, err := time.ParseDuration(text)
	for suffix, hours := range map[string]float64{"d": 24, "w": 7 * 24} {
		if number, found := strings.CutSuffix(text, suffix); found {
			if count, notNumber := strconv.ParseFloat(number, 64); notNumber == nil {
				age, err = time.ParseDuration(fmt.Sprintf("%fh", count*hours))
			}
		}
	}
	if err != nil || age < 0 {
		return 0, errors.New("write an age such as 12h, 30d or 8w")
	}
	return age, nil
}

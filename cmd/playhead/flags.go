package main

import (
	"errors"
	"math"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/view"
)

// A flag that several commands take is made here, so that it means the same in each.

func jsonFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("json", false, "print the result as JSON")
}

func yesFlag(cmd *cobra.Command, yes *bool, usage string) {
	cmd.Flags().BoolVarP(yes, "yes", "y", false, usage)
}

// limitFlag bounds a list. what names its items, with `N` for their number.
func limitFlag(cmd *cobra.Command, usual int, what string) *int {
	cmd.Flags().VarP((*limitValue)(&usual), "limit", "n", "list only "+what+"; 0 for all")
	return &usual
}

type limitValue int

func (v *limitValue) Type() string   { return "uint" }
func (v *limitValue) String() string { return strconv.Itoa(int(*v)) }

func (v *limitValue) Set(text string) error {
	n, err := strconv.ParseUint(text, 10, 30)
	if err != nil {
		return errors.New("write a whole number, or 0 for all")
	}
	*v = limitValue(n)
	return nil
}

// maxCostFlag sets a budget. spender is what it counts, with its verb.
func maxCostFlag(cmd *cobra.Command, dollars *float64, spender string) {
	cmd.Flags().Func("max-cost", "stop once "+spender+" cost this many `USD`", func(text string) (err error) {
		if *dollars, err = strconv.ParseFloat(text, 64); err != nil || *dollars <= 0 || math.IsNaN(*dollars) {
			return errors.New("write a number of dollars above 0")
		}
		return nil
	})
}

// ageFlag sets moment to as long ago as the flag says.
func ageFlag(cmd *cobra.Command, moment *time.Time, name, usage string) {
	cmd.Flags().Func(name, usage+", such as 12h, 30d or 8w", func(text string) error {
		age, err := view.ParseAge(text)
		*moment = time.Now().Add(-age)
		return err
	})
}

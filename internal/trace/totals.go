package trace

// Totals sums a run's calls.
type Totals struct {
	Calls        int
	InputTokens  int64
	CachedTokens int64
	OutputTokens int64
	KnownCost    float64 // dollars, over the calls that have a cost
	Priced       int     // calls that have a cost
	Unpriced     int     // calls that were answered in full and have none
}

// Add counts one more call.
func (t *Totals) Add(c Call) {
	t.Calls++
	t.InputTokens += orZero(c.Usage.Input)
	t.CachedTokens += orZero(c.Usage.Cached)
	t.OutputTokens += orZero(c.Usage.Output)
	switch {
	case c.Cost != nil:
		t.Priced++
		t.KnownCost += *c.Cost
	case c.Kind == ModelCall && c.Complete() && c.Succeeded():
		t.Unpriced++
	}
}

// Cost returns the run's cost in dollars, or nil when it is unknown.
func (t Totals) Cost() *float64 {
	if t.Unpriced > 0 || t.Priced == 0 {
		return nil
	}
	return &t.KnownCost
}

func orZero(n *int64) int64 {
	if n == nil {
		return 0
	}
	return *n
}

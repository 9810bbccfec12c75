package price

import "strings"

// An Override is a person's own price for a model, in dollars per million
// tokens, whoever serves it.
type Override struct {
	// Model is a name, or a pattern in which * stands for any text. Letter
	// case does not count. A name beats a pattern; else the first wins.
	Model         string
	Input, Output float64
	// CacheRead and CacheWrite are the price of Input when nil.
	CacheRead, CacheWrite *float64
}

func findOverride(overrides []Override, model string) (Override, bool) {
	for _, o := range overrides {
		if strings.EqualFold(o.Model, model) {
			return o, true
		}
	}
	for _, o := range overrides {
		if matchPattern(strings.ToLower(o.Model), model) {
			return o, true
		}
	}
	return Override{}, false
}

// matchPattern lets * cross slashes, which path.Match does not: gateways and
// ARNs have them in a model's name.
func matchPattern(pattern, name string) bool {
	literals := strings.Split(pattern, "*")
	rest, ok := strings.CutPrefix(name, literals[0])
	if !ok || len(literals) == 1 {
		return ok && rest == ""
	}
	for _, literal := range literals[1 : len(literals)-1] {
		if _, rest, ok = strings.Cut(rest, literal); !ok {
			return false
		}
	}
	return strings.HasSuffix(rest, literals[len(literals)-1])
}

// rates keeps the listed price of a web search, which an Override cannot state.
func (o Override) rates(listed rates) rates {
	r := rates{input: &rate{base: o.Input}, output: &rate{base: o.Output}, searches: listed.searches}
	r.cacheRead, r.cacheWrite = r.input, r.input
	if o.CacheRead != nil {
		r.cacheRead = &rate{base: *o.CacheRead}
	}
	if o.CacheWrite != nil {
		r.cacheWrite = &rate{base: *o.CacheWrite}
	}
	r.longCacheWrite = r.cacheWrite
	return r
}

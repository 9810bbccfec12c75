package ui

import (
	"slices"

	"github.com/playhead/playhead/internal/diff"
)

const pairsOnAPage = 40

// A stretch is one pair of calls that differ, or a row of pairs that do not.
type stretch struct {
	diff.Pair      // the last of them
	index     int  // of that pair, in the comparison
	same      int  // how many pairs are the same; 0 for one that differs
	isFirst   bool // it is the first divergence
}

// stretchesOf returns one page of a comparison: what follows the first skip
// pairs that really differ. It also counts those that are left for later pages.
func stretchesOf(c diff.Comparison, skip int) (page []stretch, left int) {
	var models diff.Part
	passed := 0
	for i, pair := range c.Pairs {
		before := passed
		if pair.Real {
			passed++
		}
		switch last := len(page) - 1; {
		case before < skip || passed > skip+pairsOnAPage:
		case pair.Real:
			// The headings name the models, so one change of model is spelt out once.
			if at := slices.IndexFunc(pair.Parts, func(p diff.Part) bool { return p.What == diff.Model }); at >= 0 {
				if part := pair.Parts[at]; part == models {
					pair.Parts = slices.Delete(slices.Clone(pair.Parts), at, at+1)
				} else {
					models = part
				}
			}
			page = append(page, stretch{Pair: pair, index: i, isFirst: i == c.First})
		case pair.A == nil || pair.B == nil || len(pair.Parts) > 0:
			// A side call or a retry. The page's foot counts them.
		case last >= 0 && page[last].same > 0:
			page[last] = stretch{Pair: pair, index: i, same: page[last].same + 1}
		default:
			page = append(page, stretch{Pair: pair, index: i, same: 1})
		}
	}
	return page, max(0, passed-skip-pairsOnAPage)
}

// countPairs counts the pairs that really differ, and the side calls and retries
// that differ and do not count.
func countPairs(c diff.Comparison) (differing, aside int) {
	for _, pair := range c.Pairs {
		if pair.Real {
			differing++
		} else if pair.A == nil || pair.B == nil || len(pair.Parts) > 0 {
			aside++
		}
	}
	return differing, aside
}

// endFiles parts the files that a run changed from those that differed all along.
func endFiles(c diff.Comparison) (changed, untouched []diff.File) {
	for _, file := range c.Files {
		if file.Untouched {
			untouched = append(untouched, file)
		} else {
			changed = append(changed, file)
		}
	}
	return changed, untouched
}

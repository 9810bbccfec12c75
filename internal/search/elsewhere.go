package search

// A Term is a part of a query, for an index other than the store's.
type Term struct {
	Text   string
	Words  int
	Prefix bool // its last word may be the start of a longer one
}

// Terms returns what a text must hold to fit a query.
func Terms(query string) (terms []Term) {
	for _, t := range parse(query) {
		if len(t.words) > 0 && len(terms) < maxTerms {
			terms = append(terms, Term{t.text, len(t.words), t.isPrefix()})
		}
	}
	return terms
}

// Excerpt returns the [Hit.Snippet] and [Hit.Marks] of a text that another index has found.
func Excerpt(query, text string) (string, []Span) {
	spans := parse(query).find(text)
	if spans == nil {
		spans = []Span{{}} // that index overlooks punctuation
	}
	return snippet(text, spans)
}

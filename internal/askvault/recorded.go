package askvault

import (
	"encoding/json"
	"net/http"
	"slices"
)

// Recorded is [Handler] for a replay, which has no vault and asks nobody. It
// has what its recording had: from the start, or once it was asked for.
func Recorded(held func(asked string) []Held) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /granted", func(w http.ResponseWriter, _ *http.Request) { answer(w, append([]Held{}, held("")...)) })
	mux.HandleFunc("POST /ask", func(w http.ResponseWriter, r *http.Request) {
		var asked request
		_ = json.NewDecoder(http.MaxBytesReader(w, r.Body, messageLimit)).Decode(&asked) // no secret has an empty name
		all := held(asked.Name)
		if i := slices.IndexFunc(all, func(h Held) bool { return h.Name == asked.Name }); i >= 0 {
			answer(w, all[i])
		} else {
			http.Error(w, "the recording did not have that secret, and a replay has no vault", http.StatusForbidden)
		}
	})
	return mux
}
